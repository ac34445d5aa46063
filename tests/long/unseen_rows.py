"""Compares the scores that `train` reports with those on rows that it never saw, on public tables and noise.

Run it as `python -m tests.long.unseen_rows MODEL SPLITS`. Each split trains with SMOTE on 70% of the rows.
"""

import sys
import warnings

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split

from balancer_gui import BalancerWarning, Predictor
from tests.prediction.customers import trained
from tests.simulated import noise
from tests.support import REAL_TABLES, exported, run, step

TABLES = ("pima.csv", "oil_spill.csv", "phoneme.csv", "sick.arff", "bank_additional.csv")
TABLES += ("mammography.csv", "telco_churn.csv")


def figures(frame, model, seed):
    target = frame.columns[-1]
    seen, unseen = train_test_split(frame, test_size=0.3, stratify=frame[target], random_state=seed)
    allowed = ("leak", "doubtful_codes")
    saved = trained(seen, step("smote"), model=model, target=target, allow=allowed)
    risks = Predictor(saved).predict(unseen.drop(columns=target))["_risk"]
    is_rare = unseen[target] == saved.facts.classes[saved.facts.decision.rare]
    return saved.facts.scores.pr_auc, average_precision_score(is_rare, risks), risks.mean(), is_rare.mean()


def main(model, splits):
    warnings.simplefilter("ignore", BalancerWarning)
    print("| Table | Reported PR-AUC | On unseen rows | Mean risk | True rate |\n|---|---|---|---|---|")
    frames = {name: exported(run(REAL_TABLES / name), provenance=False) for name in TABLES}
    frames["noise"] = noise(np.random.default_rng(0), common=1350, rare=150)
    for name, frame in frames.items():
        reported, unseen, risk, rate = np.mean(
            [figures(frame, model, seed) for seed in range(splits)], axis=0
        )
        print(f"| {name} | {reported:.3f} | {unseen:.3f} | {risk:.1%} | {rate:.1%} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
