"""Stepwise selection by AIC over groups of columns, as `MASS::stepAIC` does it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from outlive_workers.stats.cox.fit import CoxData, CoxFit

Direction = Literal["forward", "backward", "both"]

_NOISE = 1e-7  # models whose AICs are this close are tied


@dataclass(frozen=True)
class Move:
    group: int | None  # None for the start
    added: bool
    aic: float


@dataclass(frozen=True)
class Selection:
    groups: list[int]  # in the model's order: those added come last
    fit: CoxFit
    path: list[Move]
    # The moves that were weighed after each step of the path.
    tried: list[list[Move]]


def stepwise(
    data: CoxData,
    groups: Sequence[Sequence[int]],
    start: Sequence[int],
    direction: Direction = "both",
    penalty: float = 2.0,
    needs: Sequence[Sequence[int]] | None = None,
    forced: Sequence[int] = (),
) -> Selection:
    """`groups` holds columns of `data` that move together, and `start` the groups of the first model.

    `needs[g]` are the groups that must be in the model while g is, such as an interaction's main effects.
    The `forced` columns stand first in every model.
    Ties go to no move, then to removals in the model's order, then to additions in the order of `groups`.
    """
    needed = [set(others) for others in needs or [()] * len(groups)]

    def fit(model: list[int]) -> CoxFit:
        return data.fit([*forced, *(column for group in model for column in groups[group])])

    def moves(model: list[int], df: int) -> list[tuple[int, list[int], CoxFit]]:
        found = []
        if direction != "forward":
            held = set().union(*(needed[group] for group in model))
            smaller = [(group, [g for g in model if g != group]) for group in model if group not in held]
            found = [(group, rest, fit(rest)) for group, rest in smaller]
            if redundant := [move for move in found if move[2].df == df]:
                return redundant[-1:]
        if direction != "backward":
            for group in range(len(groups)):
                if group not in model and needed[group].issubset(model):
                    larger = fit([*model, group])
                    if larger.df > df:
                        found.append((group, [*model, group], larger))
        return found

    model = list(start)
    current = fit(model)
    path = [Move(None, False, current.aic(penalty))]
    tried = []
    # Every move lowers the AIC, or drops a redundant group that cannot come back, so this ends.
    while candidates := moves(model, current.df):
        weighed = [Move(group, group not in model, other.aic(penalty)) for group, _, other in candidates]
        tried.append(weighed)
        lowest = min(move.aic for move in weighed)
        best = next(k for k, move in enumerate(weighed) if move.aic <= lowest + _NOISE)
        if candidates[best][2].df != current.df and lowest >= path[-1].aic - 2 * _NOISE:
            break
        path.append(weighed[best])
        _, model, current = candidates[best]
    return Selection(model, current, path, tried)
