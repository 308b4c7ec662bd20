"""Scores new rows with a frozen model, and flags what makes a score doubtful."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from outlive_workers.arrays import Bools, Floats, Plain
from outlive_workers.cohort.column import Column
from outlive_workers.learners.saved import SavedModel
from outlive_workers.validation.matching import Matched
from outlive_workers.validation.reliance import LOWEST_CORRELATION, remaining_correlation
from outlive_workers.validation.risk_groups import GROUP_NAMES, assign_groups
from outlive_workers.wording import listed, number

# Among more genes than this, a few always fall a little outside the training range.
MOST_GENES_HELD_TO_RANGE = 50
MOST_NAMES_IN_FLAG = 20
SAMPLED_TEXT = "The training patients were sampled by outcome, so these are not real survival probabilities."


class Flag(Plain):
    kind: Literal["missing", "unseen", "out_of_range", "not_scored", "unsupported_time", "sampled_by_outcome"]
    # The first of the predictors concerned.
    names: list[str] = []
    text: str


@dataclass(frozen=True)
class Scored:
    """The masks are rows x `names`: the model's clinical variables, then its genes."""

    saved: SavedModel
    x: Floats
    scores: Floats  # NaN for a row that lacks too much
    names: list[str]
    missing: Bools
    unseen: Bools
    outside: Bools
    # The model's cut-points, unless they cannot hold for these scores.
    cuts: dict[int, list[float]]

    @property
    def clinically_complete(self) -> Bools:
        return np.asarray(~(self.missing | self.unseen)[:, : len(self.saved.variables)].any(axis=1))

    def groups(self, count: int) -> list[str | None]:
        cuts = self.cuts.get(count)
        if not cuts:
            return [None] * len(self.scores)
        codes = np.where(np.isnan(self.scores), count, assign_groups(self.scores, cuts))
        return list(np.array([*GROUP_NAMES[count], None])[codes])

    def calls(self) -> list[str | None]:
        classes = self.saved.target.classes
        return [classes[score > 0] if classes and score == score else None for score in self.scores.tolist()]

    def survival(self, times: Floats) -> Floats:
        """Rows x times in the model's unit; NaN past the training follow-up."""
        curves = self.saved.model.survival(self.x, times) if self.saved.predicts_survival else None
        if curves is None:
            return np.full((len(self.x), len(times)), np.nan)
        return np.where(np.isnan(self.scores)[:, None] | unsupported(self.saved, times), np.nan, curves)

    def flags(self, row: int) -> list[Flag]:
        scored = not np.isnan(self.scores[row])
        consequence = " The training mean was used." if scored else ""
        wordings = {
            "missing": (self.missing, "No value for {}." + consequence),
            "unseen": (self.unseen, "The value of {} did not occur in training." + consequence),
            "out_of_range": (self.outside, "Outside the training range: {}."),
        }
        flags = []
        for kind, (mask, text) in wordings.items():
            if names := [self.names[j] for j in np.flatnonzero(mask[row]).tolist()]:
                flags.append(
                    Flag(kind=kind, names=names[:MOST_NAMES_IN_FLAG], text=text.format(listed(names)))
                )
        if not scored:
            flags.append(
                Flag(kind="not_scored", text="Too much of what the model needs is missing to score.")
            )
        return flags

    def flag_texts(self, ignored: Bools) -> list[str]:
        """Per row. The `ignored` genes are missing for everybody, and reported once elsewhere."""
        own = replace(
            self, missing=self.missing & ~np.append([False] * len(self.saved.variables), ignored).astype(bool)
        )
        texts = [""] * len(self.scores)
        # Rows with the same flags share one text, so a million rows cost no more than their patterns.
        masks = np.column_stack([own.missing, own.unseen, own.outside, np.isnan(own.scores)])
        known: dict[bytes, str] = {}
        for row in np.flatnonzero(masks.any(axis=1)).tolist():
            pattern = np.packbits(masks[row]).tobytes()
            if pattern not in known:
                known[pattern] = " ".join(flag.text for flag in own.flags(row))
            texts[row] = known[pattern]
        return texts


def unsupported(saved: SavedModel, times: Floats) -> Bools:
    # The margin forgives the rounding of a conversion of units.
    return np.asarray(times > (saved.target.last_time or 0) * (1 + 1e-9))


def unsupported_text(saved: SavedModel) -> str:
    end = f"{number(saved.target.last_time or 0)} {saved.target.unit or ''}".strip()
    return f"Predictions past {end} are unsupported: follow-up in the training data ends there."


def score_rows(saved: SavedModel, matched: Matched) -> Scored:
    genes, n = matched.genes, len(matched.genes)
    columns = {
        v.name: matched.columns.get(v.name, Column(v.name, np.full(n, np.nan))) for v in saved.variables
    }
    missing, unseen, outside = np.zeros((3, n, len(columns) + genes.shape[1]), np.bool_)
    for j, variable in enumerate(saved.variables):
        column = columns[variable.name]
        missing[:, j] = column.missing
        if variable.levels is not None:
            unseen[:, j] = np.isnan(variable.codes(column)) & ~column.missing
        elif variable.limits is not None:
            outside[:, j] = (column.numbers() < variable.limits[0]) | (column.numbers() > variable.limits[1])
    gaps = missing[:, len(columns) :] = np.isnan(genes)
    outside[:, len(columns) :] = _outside(saved, genes)
    x = saved.model.predictors.matrix(genes, columns)
    usable = remaining_correlation(saved, gaps) >= LOWEST_CORRELATION
    if missing.shape[1]:
        usable &= ~(missing | unseen).all(axis=1)
    if not saved.centred:
        # No mean can stand in for a value; a gene that the platform lacks drops out for everybody.
        usable &= ~gaps[:, ~matched.absent].any(axis=1)
    scores = saved.model.scores(x)
    scores = np.where(usable & np.isfinite(scores), scores, np.nan)
    # Dropping a gene whose mean is unknown shifts every score by an unknown amount.
    shifted = not saved.centred and not matched.is_mapped and matched.absent.any()
    cuts = {} if shifted else saved.cuts
    return Scored(saved, x, scores, [*columns, *saved.gene_labels], missing, unseen, outside, cuts)


def _outside(saved: SavedModel, genes: Floats) -> Bools:
    if saved.genes is None:
        return np.zeros(genes.shape, np.bool_)
    width = saved.genes.highest - saved.genes.lowest
    beyond = np.fmax(saved.genes.lowest - genes, genes - saved.genes.highest)
    # The range was taken from centred values, and may be off by a rounding error.
    outside = (beyond > 1e-9 * width) & (width > 0)
    if genes.shape[1] > MOST_GENES_HELD_TO_RANGE and saved.training:
        many = outside.mean(axis=1) > 0.05 + 6 / saved.training.n
        outside &= many[:, None] | (beyond > 2 * width)
    return np.asarray(outside)
