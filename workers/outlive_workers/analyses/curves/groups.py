"""The groups of a curve analysis, and the cautions that their data call for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from outlive_workers.analyses.inputs import EndpointParams
from outlive_workers.analyses.selection import Selection, legend_names
from outlive_workers.arrays import Ints
from outlive_workers.figures.marks import Remark
from outlive_workers.options import ADVANCED, VariableName
from outlive_workers.result import Note, TableColumn, column, info, warning
from outlive_workers.stats.kaplan_meier import Curve, IntervalKind, any_cause, curves_by_group, join, spells
from outlive_workers.stats.outcomes import Survival
from outlive_workers.wording import counted, listed, number

MOST_STRATA = 10_000
FEW_AT_RISK = 10


IntervalField = Annotated[
    IntervalKind,
    Field(
        title="Confidence intervals",
        json_schema_extra={
            **ADVANCED,
            "x-labels": {"log": "Log (as R)", "log-log": "Log-log (as SAS and Stata)", "plain": "Plain"},
        },
    ),
]


class GroupParams(EndpointParams):
    group: VariableName | Annotated[list[VariableName], Field(max_length=4)] | None = Field(
        None,
        title="Group by",
        description="One curve for each category, or for each combination of several variables.",
        json_schema_extra={"x-placeholder": "All patients together"},
    )

    @property
    def group_names(self) -> list[str]:
        return [self.group] if isinstance(self.group, str) else list(dict.fromkeys(self.group or []))


@dataclass(frozen=True)
class Groups:
    selection: Selection
    variables: list[str]
    codes: Ints
    labels: tuple[str, ...]  # as the data has them, for tables
    strata_name: str | None
    strata: Ints | None

    @classmethod
    def of(cls, selection: Selection, variables: list[str], strata: str | None = None) -> Groups:
        strata_codes = selection.groups([strata], MOST_STRATA)[0] if strata else None
        return cls(selection, variables, *selection.groups(variables), strata, strata_codes)

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def names(self) -> list[str]:
        """For legends and sentences."""
        return legend_names(self.variables, self.labels)

    @property
    def by(self) -> str:
        return f" by {listed(self.variables)}" if self.variables else ""

    @property
    def within(self) -> str:
        return f", stratified by {self.strata_name}" if self.strata_name else ""

    @property
    def patients(self) -> Ints | None:
        """Each row's patient, where some have several rows."""
        return self.selection.patients if self.selection.flow.patients < len(self.selection) else None

    @cached_property
    def spells(self) -> tuple[Ints, Ints]:
        """The first and last row of each unbroken stay of a patient in one group and stratum."""
        if self.patients is None:
            return np.arange(len(self.codes)), np.arange(len(self.codes))
        keys = (self.codes, self.strata, self.selection.weights)
        return spells(any_cause(self.selection.survival), self.patients, *keys)

    def curves(self, outcome: Survival) -> list[Curve]:
        """A patient's next row is no censoring, so the curves are made of spells."""
        weights, rows = self.selection.weights, self.spells[1]
        return curves_by_group(
            join(outcome, *self.spells), self.codes[rows], None if weights is None else weights[rows]
        )

    @cached_property
    def rows(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def events(self) -> Ints:
        return np.bincount(self.codes[self.selection.survival.event], minlength=len(self))

    @cached_property
    def sizes(self) -> Ints:
        """The patients who were ever in each group."""
        if self.patients is None:
            return self.rows
        return np.bincount(np.unique(self.patients * len(self) + self.codes) % len(self))

    def label_column(self, repeats: int | list[int] = 1) -> TableColumn:
        labels = np.repeat(np.array(self.labels, dtype=object), repeats)
        return column("group", listed(self.variables) or "Group", labels, "text")

    def count_columns(self) -> list[TableColumn]:
        sizes = [column("n", "Patients" if self.patients is None else "Rows", self.rows, "integer")]
        if self.patients is not None:
            sizes.append(column("patients", "Patients", self.sizes, "integer"))
        return [self.label_column(), *sizes, column("events", "Events", self.events, "integer")]

    def remark(self, key: str, label: str, heading: str, texts: list[str]) -> Remark:
        """A line for each group, to print on a plot."""
        lines = [f"{name}: {text}" for name, text in zip(self.names, texts, strict=True)]
        text = "\n".join([heading, *lines]) if len(self) > 1 else f"{heading}: {texts[0]}"
        return Remark(key=key, label=label, text=text, position=(0.6, 0.7))

    def count_remark(self) -> Remark:
        texts = [f"{events:,} / {n:,}" for events, n in zip(self.events, self.sizes, strict=True)]
        return self.remark("counts", "Events and patients", "Events / patients", texts)

    def cautions(self, curves: list[Curve]) -> list[Note]:
        notes = []
        if self.variables and len(self) == 1:
            notes.append(
                warning(f"Every patient is in one group, {self.names[0]}, so there is nothing to compare.")
            )
        if self.sizes.sum() > self.selection.flow.patients:
            notes.append(
                info(
                    "Some patients change group over time, and count in each group only while they are in "
                    "it. A curve then describes someone who stays in its group throughout. For groups "
                    "fixed at one time, set a landmark."
                )
            )
        if self.selection.source.sampled_by_outcome:
            notes.append(
                warning(
                    "These patients were sampled by their outcome, so the curves do not show the risk in the "
                    "population that they came from. Do not quote absolute risks or medians."
                )
            )
        if thin := [name for name, curve in zip(self.names, curves, strict=True) if _starts_thin(curve)]:
            where = f" in {listed(thin)}" if len(self) > 1 else ""
            notes.append(
                warning(
                    f"With delayed entry, early events{where} came when fewer than {FEW_AT_RISK} were at "
                    "risk. They weigh on the whole curve, and one event with one at risk sends it to 0 for "
                    "good. Set a landmark at a time when more have entered."
                )
            )
        return notes


def _starts_thin(curve: Curve) -> bool:
    at_risk = curve.sets.at_risk
    most_later = np.maximum.accumulate(at_risk[::-1])[::-1]
    wiped_out = (curve.survival[:-1] == 0).any()
    return bool(
        wiped_out or ((curve.events > 0) & (at_risk < FEW_AT_RISK) & (most_later >= 2 * at_risk)).any()
    )


def competing_caution(selection: Selection, what: str) -> list[Note]:
    """For a method that treats competing events as censored."""
    competing = selection.survival.competing
    if competing is None or not competing.any():
        return []
    return [
        warning(
            f"The endpoint has {counted(int(competing.sum()), 'competing event')}, treated here as "
            f"censored, so {what} cause-specific. For the share of patients who have the event, use "
            "Cumulative incidence."
        )
    ]


def time_text(time: float) -> str:
    return "not reached" if np.isnan(time) else number(time)
