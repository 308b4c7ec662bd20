"""A network with one layer of logistic hidden units, and a logistic output for each interval of time."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from outlive_workers.arrays import Floats

# From the outputs' logits, rows x intervals, to the loss and its gradient.
Loss = Callable[[Floats], tuple[float, Floats]]

_INITIAL_RANGE = 0.7


def masked_likelihood(targets: Floats, mask: Floats) -> Loss:
    def loss(logits: Floats) -> tuple[float, Floats]:
        small = np.exp(-np.abs(logits))
        hazards = np.where(logits > 0, 1, small) / (1 + small)
        terms = np.maximum(logits, 0) + np.log1p(small) - targets * logits
        return float(np.vdot(mask, terms)), mask * (hazards - targets)

    return loss


def squared_error(targets: Floats) -> Loss:
    def loss(logits: Floats) -> tuple[float, Floats]:
        outputs = expit(logits)
        errors = outputs - targets
        return float(np.vdot(errors, errors)), 2 * errors * outputs * (1 - outputs)

    return loss


def logits(x: Floats, hidden: Floats, output: Floats) -> Floats:
    """Each layer is (1 + inputs) x units, with the biases first. Not BLAS: equal rows must tie exactly."""
    units = expit(np.einsum("ij,jk->ik", np.ascontiguousarray(x), hidden[1:]) + hidden[0])
    return np.asarray(np.einsum("ij,jk->ik", units, output[1:]) + output[0])


def objective(weights: Floats, x: Floats, size: int, loss: Loss, decay: float) -> tuple[float, Floats]:
    """The loss plus `decay` times the squared weights, biases apart; and its gradient."""
    hidden, output = _layers(weights, x.shape[1], size)
    # The logistic function through tanh, which NumPy vectorises.
    units = 0.5 + 0.5 * np.tanh(0.5 * (x @ hidden[1:] + hidden[0]))
    value, slopes = loss(units @ output[1:] + output[0])
    back = slopes @ output[1:].T * units * (1 - units)
    gradient = [
        back.sum(axis=0),
        x.T @ back + 2 * decay * hidden[1:],
        slopes.sum(axis=0),
        units.T @ slopes + 2 * decay * output[1:],
    ]
    penalty = np.vdot(hidden[1:], hidden[1:]) + np.vdot(output[1:], output[1:])
    return value + decay * float(penalty), np.concatenate(gradient, axis=None)


def train(
    x: Floats, size: int, outputs: int, loss: Loss, decay: float, iterations: int, seed: int
) -> tuple[Floats, Floats]:
    """The hidden and the output layer, by L-BFGS from random weights."""
    from scipy.optimize import minimize

    count = (x.shape[1] + 1) * size + (size + 1) * outputs
    start = np.random.default_rng(seed).uniform(-_INITIAL_RANGE, _INITIAL_RANGE, count)
    options = {"maxiter": iterations}
    found = minimize(objective, start, (x, size, loss, decay), "L-BFGS-B", jac=True, options=options)
    return _layers(found.x, x.shape[1], size)


def _layers(weights: Floats, inputs: int, size: int) -> tuple[Floats, Floats]:
    split = (inputs + 1) * size
    return weights[:split].reshape(inputs + 1, size), weights[split:].reshape(size + 1, -1)
