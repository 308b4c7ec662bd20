"""The Cox likelihood straight from its definition, with one row of a matrix per event."""

import numpy as np


def _shares(outcome, scores, efron):
    times = outcome.time[outcome.event][:, None]
    at_risk = (outcome.time >= times) * (1.0 if outcome.start is None else outcome.start < times)
    if efron:
        tied = (outcome.time == times) & outcome.event
        rank = np.tril(times == times.T, -1).sum(axis=1, keepdims=True)
        at_risk = at_risk - tied * rank / tied.sum(axis=1, keepdims=True)
    return at_risk * np.exp(scores)


def log_likelihood(outcome, scores, efron=False):
    return scores[outcome.event].sum() - np.log(_shares(outcome, scores, efron).sum(axis=1)).sum()


def residuals(outcome, scores, efron=False):
    shares = _shares(outcome, scores, efron)
    return outcome.event - (shares / shares.sum(axis=1, keepdims=True)).sum(axis=0)
