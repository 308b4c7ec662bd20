"""Restricted cubic splines: cubic between the knots, and straight beyond the outer two."""

import numpy as np

from outlive_workers.arrays import Floats

# Harrell's share of the data left beyond each outer knot, by the number of knots.
_OUTER_SHARES = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}


def place_knots(values: Floats, count: int) -> Floats:
    """At equally spaced quantiles. Where ties merge those, at the quantiles of the distinct values."""
    shares = np.linspace(_OUTER_SHARES[count], 1 - _OUTER_SHARES[count], count)
    knots = np.unique(np.quantile(values, shares))
    return knots if len(knots) == count else np.unique(np.quantile(np.unique(values), shares))


def spline_basis(values: Floats, knots: Floats) -> Floats:
    """Rows x (knots - 1), in the unit of the values. The first column is the values themselves."""
    if len(knots) < 3:
        return values[:, None]
    width = knots[-1] - knots[0]
    cubes = (np.maximum(values[:, None] - knots, 0) / width) ** 3
    share = (knots[-1] - knots[:-2]) / (knots[-1] - knots[-2])
    bends = cubes[:, :-2] - cubes[:, -2:-1] * share + cubes[:, -1:] * (share - 1)
    return np.column_stack([values, bends * width])


def smooth(x: Floats, y: Floats, grid: Floats) -> tuple[Floats, Floats]:
    """A least-squares spline through each column of `y`, on the grid; and its variance per unit of noise."""
    knots, centre, sd = place_knots(x, 4), x.mean(), x.std() or 1.0
    design, wanted = (
        np.column_stack([np.ones(len(at)), spline_basis((at - centre) / sd, (knots - centre) / sd)])
        for at in (x, grid)
    )
    projection = wanted @ np.linalg.pinv(design.T @ design, rcond=1e-12, hermitian=True)
    return projection @ (design.T @ y), np.einsum("ij,ij->i", projection, wanted)
