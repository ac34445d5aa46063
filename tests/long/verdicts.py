"""How often the verdict is right, on tables whose truth is known: `python -m tests.long.verdicts`."""

import sys
from argparse import ArgumentParser
from collections import Counter

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import StandardScaler

from balancer_gui.evaluation.evaluate import EvaluationSettings, evaluate
from balancer_gui.evaluation.verdict import HEADLINES, verdict_on
from tests import simulated
from tests.support import built_ins, run, step

CASES = {
    "noise": (simulated.noise, EvaluationSettings()),
    "noise-neighbours": (simulated.noise, EvaluationSettings(model="neighbours")),
    "noise-compare": (simulated.noise, EvaluationSettings(compare=True, skip_slow=True)),
    "gain": (simulated.true_gain, EvaluationSettings()),
    "gain-compare": (simulated.true_gain, EvaluationSettings(compare=True, skip_slow=True)),
}


def outcomes(case, seeds):
    make, settings = CASES[case]
    results = (
        run(make(np.random.default_rng(seed)), step("smote"), target="label", seed=seed) for seed in seeds
    )
    return Counter(verdict_on(evaluate(result, built_ins(), settings)).outcome for result in results)


def true_scores(seed):
    """PR-AUC without and with SMOTE, from as many rows as a fold trains on, on 21,000 fresh rows."""
    rng = np.random.default_rng(seed)
    train, test = simulated.true_gain(rng, 480, 24), simulated.true_gain(rng, 20_000, 1000)
    scores = []
    for balancing in ([], [SMOTE(random_state=seed)]):
        model = make_pipeline(StandardScaler(), *balancing, LogisticRegression())
        model.fit(train.iloc[:, :-1], train["label"] == "rare")
        scores.append(
            average_precision_score(test["label"] == "rare", model.decision_function(test.iloc[:, :-1]))
        )
    return scores


def missed_targets(case, shares):
    if case.startswith("noise"):
        return shares["gain"] > 0.05
    return shares["gain"] < 0.65 or shares["no_useful_gain"] > 0.05


def main():
    parser = ArgumentParser(prog="python -m tests.long.verdicts", description="Judge invented tables.")
    parser.add_argument("--tables", type=int, default=200, help="how many of each case (default: 200)")
    parser.add_argument("--only", choices=CASES, help="run one case")
    flags = parser.parse_args()
    seeds, failed = range(flags.tables), False
    without, balanced = np.mean([true_scores(seed) for seed in seeds], axis=0)
    print(f"The true gain is {balanced - without:.3f}: from {without:.3f} to {balanced:.3f}.\n")
    print(f"| Case | {' | '.join(map(str, HEADLINES.values()))} |\n|---|---|---|---|---|", flush=True)
    for case in [flags.only] if flags.only else CASES:
        found = outcomes(case, seeds)
        shares = {outcome: found[outcome] / len(seeds) for outcome in HEADLINES}
        failed |= missed_targets(case, shares)
        print(f"| {case} | {' | '.join(f'{share:.1%}' for share in shares.values())} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
