"""Scores a few samples that arrive as JSON. This is the one computation that the API process does itself."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, StrictBool

from outlive_workers.arrays import Floats, Plain
from outlive_workers.cohort.cohort import Cohort, Expression, TimeUnit, time_factor
from outlive_workers.cohort.column import Column
from outlive_workers.cohort.steps.apply import repeat_steps
from outlive_workers.errors import InputError
from outlive_workers.learners.saved import SavedModel
from outlive_workers.options import Options
from outlive_workers.validation.matching import Matched, match
from outlive_workers.validation.metrics import in_unit
from outlive_workers.validation.scored import SAMPLED_TEXT, Flag, score_rows, unsupported, unsupported_text

MOST_SAMPLES = 1000
MOST_VALUES = 5_000_000
LARGEST_VALUE = 1e100
FEWEST_GENES_FOR_SCALE = 10

Value = StrictBool | float | str | None


class Sample(Options):
    id: str | int = Field(title="Sample")
    values: dict[str, Value] = Field(
        title="Values", description="By the predictor's name. Names that the model does not read are ignored."
    )


class ScoreRequest(Options):
    samples: list[Sample] = Field(min_length=1, max_length=MOST_SAMPLES, title="Samples")
    times: list[Annotated[float, Field(ge=0)]] = Field([], max_length=1000, title="Times")
    time_unit: TimeUnit | None = Field(None, title="Unit of the times", description="By default the model's.")
    risk_groups: Literal[2, 3, 4] = Field(2, title="Number of risk groups")
    raw: bool = Field(
        False,
        title="Values are as imported",
        description="Repeat the steps that prepared the training cohort, such as a logarithm or a probe map.",
    )


class SampleScore(Plain):
    id: str | int
    score: float | None
    risk_group: str | None
    # For a model of two classes.
    call: str | None
    # At each of the times.
    survival: list[float | None]
    flags: list[Flag]


class ScoreResponse(Plain):
    times: list[float]
    time_unit: TimeUnit | None
    samples: list[SampleScore]


def score_samples(saved: SavedModel, request: ScoreRequest) -> ScoreResponse:
    times = np.array(request.times, np.float64)
    if request.time_unit and len(times):
        if saved.target.unit is None:
            raise InputError("The model has no time unit. Leave the unit out, and give times as in training.")
        times = in_unit(times, time_factor(request.time_unit, saved.target.unit))
    scored = score_rows(saved, _read(saved, request))
    survival, groups, calls = scored.survival(times), scored.groups(request.risk_groups), scored.calls()
    common = _time_flags(saved, times)
    samples = []
    for row, sample in enumerate(request.samples):
        flags = [*scored.flags(row), *common]
        genes = scored.outside[row, len(saved.variables) :]
        usable = not np.isnan(scored.scores[row])
        if len(genes) >= FEWEST_GENES_FOR_SCALE and genes.mean() > 0.5:
            hint = ' If they are as imported, set "raw".' if saved.history and not request.raw else ""
            flags.append(
                Flag(kind="not_scored", text=f"Most genes are on another scale than in training.{hint}")
            )
            usable = False
        samples.append(
            SampleScore(
                id=sample.id,
                score=scored.scores[row] if usable else None,
                risk_group=groups[row] if usable else None,
                call=calls[row] if usable else None,
                survival=[s if usable and s == s else None for s in survival[row].tolist()],
                flags=flags,
            )
        )
    return ScoreResponse(
        times=request.times, time_unit=request.time_unit or saved.target.unit, samples=samples
    )


def _time_flags(saved: SavedModel, times: Floats) -> list[Flag]:
    if not len(times):
        return []
    if not saved.predicts_survival:
        return [
            Flag(kind="unsupported_time", text="This model gives a score, but no survival probabilities.")
        ]
    flags = []
    if unsupported(saved, times).any():
        flags.append(Flag(kind="unsupported_time", text=unsupported_text(saved)))
    if saved.training and saved.training.sampled_by_outcome:
        flags.append(Flag(kind="sampled_by_outcome", text=SAMPLED_TEXT))
    return flags


def _read(saved: SavedModel, request: ScoreRequest) -> Matched:
    """The samples become a small cohort, so that they are matched and prepared as any cohort is."""
    samples = request.samples
    given = dict.fromkeys(name for sample in samples for name in sample.values)
    if len(samples) * max(len(given), len(saved.gene_labels)) > MOST_VALUES:
        raise InputError(
            f"A request holds at most {MOST_VALUES:,} values. Upload a cohort and predict for it."
        )
    clinical = set(saved.columns)
    numeric = {variable.name for variable in saved.variables if variable.levels is None}
    columns = {
        name: Column(name, _numbers(samples, [name])[:, 0]) if name in numeric else _column(samples, name)
        for name in given
        if name in clinical
    }
    wanted = {*saved.gene_labels, *(variable.name for variable in saved.variables)} - clinical
    text = {name for sample in samples for name, value in sample.values.items() if type(value) is str}
    # Other numbers may still be genes, under a versioned id or before a probe map; other text cannot.
    labels = [name for name in given if name in wanted or not (name in clinical or name in text)]
    matrix = Expression(tuple(labels), _numbers(samples, labels))
    cohort = Cohort("the samples", tuple(str(sample.id) for sample in samples), columns, (), matrix)
    if request.raw:
        cohort = repeat_steps(cohort, saved.history, [variable.name for variable in saved.variables])
    matched = match(saved, cohort, {}, by_label=True)
    # A gene that is left out is a gap in these samples, not a gene that their platform lacks.
    return replace(matched, absent=np.zeros_like(matched.absent))


def _numbers(samples: Sequence[Sample], names: Sequence[str]) -> Floats:
    values = np.empty((len(samples), len(names)))
    for row, sample in enumerate(samples):
        cells = [sample.values.get(name) for name in names]
        try:
            values[row] = np.array(cells, np.float64)
        except ValueError:
            values[row] = [_number(sample, name) for name in names]
        if len(bad := np.flatnonzero(np.abs(values[row]) > LARGEST_VALUE)):
            raise InputError(f'Sample "{sample.id}" has an infinite or absurd value for "{names[bad[0]]}".')
    return values


def _number(sample: Sample, name: str) -> float:
    value = sample.values.get(name)
    if value is None or value in ("", "NA"):
        return np.nan
    try:
        return float(value)
    except ValueError:
        raise InputError(
            f'Sample "{sample.id}" has the text "{value}" for "{name}", which is a number.'
        ) from None


def _column(samples: Sequence[Sample], name: str) -> Column:
    cells = [sample.values.get(name) for sample in samples]
    if not any(isinstance(cell, str | bool) for cell in cells):
        return Column(name, np.array(cells, np.float64))
    levels = {str(cell): None for cell in cells if cell is not None and cell != ""}
    codes = {level: float(code) for code, level in enumerate(levels)}
    return Column(
        name, np.array([np.nan if c is None else codes.get(str(c), np.nan) for c in cells]), tuple(levels)
    )
