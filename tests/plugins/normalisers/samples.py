"""Holds sample columns for the normalisers' tests, and fits a normaliser without the engine."""

import numpy as np

from balancer_gui.api import Context
from tests.support import built_ins

NAN, INF = np.nan, np.inf
RNG = np.random.default_rng(0)
POSITIVE = np.column_stack(
    [RNG.lognormal(3, 1, 1500), RNG.normal(50, 8, 1500), RNG.beta(5, 2, 1500), 1 + RNG.poisson(3, 1500)]
)


class Fitted:
    def __init__(self, method, values, labels=None, **options):
        self.notes, self.values = [], as_columns(values)
        names = tuple(f"x{j}" for j in range(self.values.shape[1]))
        self.context = Context(columns=names, warn=lambda note: self.notes.append(str(note)))
        self.method = built_ins().entry(method).configured(options)
        with np.errstate(all="ignore"):
            finite = np.where(np.isinf(self.values), NAN, self.values)
            self.state = self.method.fit(finite, labels, self.context)
        self.result = self.transform(self.values)

    def transform(self, values):
        with np.errstate(all="ignore"):
            return self.method.transform(as_columns(values), self.state, self.context)

    def inverse(self, values):
        with np.errstate(all="ignore"):
            return self.method.inverse(values, self.state, self.context)


def as_columns(values):
    return np.array(values, float).reshape(len(values), -1)
