"""Tests and ratios that compare groups of patients."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from outlive_workers.analyses.curves.groups import Groups
from outlive_workers.arrays import Floats
from outlive_workers.figures.forest_plot import interval_text
from outlive_workers.figures.marks import Remark
from outlive_workers.result import Highlight, Note, Table, TableColumn, column, interval_columns, warning
from outlive_workers.stats.chi_square import ChiSquare, upper_tail
from outlive_workers.stats.contingency import cross_tabulate
from outlive_workers.stats.cox.fit import CoxData
from outlive_workers.stats.cox.hazards import Hazards
from outlive_workers.stats.intervals import Interval
from outlive_workers.stats.kaplan_meier import Z, are_counts
from outlive_workers.stats.odds_ratios import mid_p_odds_ratio
from outlive_workers.stats.rank_tests import RankTest, Weighting, rank_tests
from outlive_workers.stats.risk_sets import RiskSets
from outlive_workers.wording import listed, number

TEST_NAMES: dict[Weighting, str] = {
    "logrank": "Log-rank",
    "peto_peto": "Peto-Peto",
    "peto_prentice": "Peto-Prentice",
    "tarone_ware": "Tarone-Ware",
    "gehan": "Gehan",
}
SIGNIFICANT = 0.05
NOT_ESTIMABLE = "not estimable"


def ratio_text(ratio: Interval) -> str:
    """For a column whose heading names the interval: "0.58 (0.42–0.81)"."""
    return interval_text(ratio.value, ratio.lower, ratio.upper) or NOT_ESTIMABLE


def ratio_label(ratio: Interval) -> str:
    """To stand alone on a plot: "0.58 (95% CI 0.42–0.81)"."""
    return ratio_text(ratio).replace("(", "(95% CI ")


def ratio_phrase(ratio: Interval) -> str:
    """For a sentence: "0.58, 95% CI 0.42–0.81"."""
    return ratio_text(ratio).replace(" (", ", 95% CI ").removesuffix(")")


def ratio_highlight(label: str, ratio: Interval, what: str) -> Highlight:
    value, _, limits = ratio_phrase(ratio).partition(", ")
    return Highlight(label=label, value=value, detail="; ".join(filter(None, [what, limits])))


def chi_square_columns(
    tests: list[RankTest] | list[ChiSquare], prefix: str = "", label: str = ""
) -> list[TableColumn]:
    """`prefix` and `label` tell apart several tests in one table."""
    return [
        column(
            f"{prefix}chisq", f"{label} chi-square" if label else "Chi-square", [test.chisq for test in tests]
        ),
        column(f"{prefix}df", "df", [None if np.isnan(test.chisq) else test.df for test in tests], "integer"),
        column(f"{prefix}p", f"{label} p".strip(), [test.p for test in tests], "p", missing="no test"),
    ]


def _name_columns(tests: dict[Weighting, RankTest]) -> list[TableColumn]:
    return [
        column("test", "Test", tests, "text", labels={str(key): name for key, name in TEST_NAMES.items()})
    ]


def tests_table(groups: Groups, tests: dict[Weighting, RankTest]) -> Table:
    return Table(
        title=f"Tests of equal survival{groups.within}",
        columns=[*_name_columns(tests), *chi_square_columns(list(tests.values()))],
        caption="The log-rank test weighs all times alike; the others stress early differences. Report the "
        "one that you chose beforehand.",
        section="Comparison",
    )


def trend_table(groups: Groups, tests: dict[Weighting, RankTest], scores: Floats) -> Table:
    z, p = zip(*(test.trend(scores) for test in tests.values()), strict=True)
    order = [
        f"{label} ({number(score)})" for label, score in zip(groups.labels, scores.tolist(), strict=True)
    ]
    return Table(
        title=f"Tests for a trend{groups.within}",
        columns=[*_name_columns(tests), column("z", "z", z), column("p", "p", p, "p", missing="no test")],
        caption=f"Meaningful only if the groups have an order. Their scores: {listed(order, 10)}. A "
        "positive z means that risk rises with the score.",
        section="Comparison",
    )


@dataclass(frozen=True)
class HazardRatios:
    """Of each later group against the first, from a Cox model with Efron's method for ties."""

    groups: Groups
    ratios: list[Interval]
    p: Floats

    @classmethod
    def of(cls, groups: Groups, sets: RiskSets) -> HazardRatios:
        weights = groups.selection.weights
        data = CoxData(
            (groups.codes[:, None] == np.arange(1, len(groups))).astype(np.float64), sets, weights=weights
        )
        fit = data.fit()
        coef, se = np.where(fit.estimable, fit.coef, np.nan), fit.se
        if fit.aliased.any():
            # Groups cut off from the first are compared among themselves, which is no ratio against it.
            meet = rank_tests(sets, groups.codes, ["logrank"])["logrank"].variance != 0
            parts = connected_components(meet)[1]
            coef[parts[1:] != parts[0]] = np.nan
        if not are_counts(weights):
            se = np.sqrt(np.diag(Hazards(data, fit).robust_variance(groups.patients)))
        ratios = np.exp([coef, coef - Z * se, coef + Z * se]).T.tolist()
        return cls(groups, [Interval(*ratio) for ratio in ratios], upper_tail((coef / se) ** 2, 1))

    def table(self) -> Table:
        groups = self.groups
        return Table(
            title=f"Hazard ratios against {groups.names[0]}",
            columns=[
                column("group", listed(groups.variables), groups.labels[1:], "text"),
                *interval_columns("hr", "Hazard ratio", self.ratios, NOT_ESTIMABLE),
                column("p", "p", self.p, "p"),
            ],
            caption=f"From a Cox model{groups.within}, which assumes that each ratio is constant over time.",
            section="Comparison",
        )

    def highlight(self) -> Highlight:
        reference, other = self.groups.names[:2]
        return ratio_highlight("Hazard ratio", self.ratios[0], f"{other} against {reference}")

    def remark(self) -> Remark:
        names, texts = self.groups.names, [ratio_label(ratio) for ratio in self.ratios]
        lines = [f"{name}: {text}" for name, text in zip(names[1:], texts, strict=True)]
        text = f"HR {texts[0]}" if len(texts) == 1 else "\n".join([f"HR against {names[0]}", *lines])
        return Remark(key="hazard_ratio", label="Hazard ratio", text=text, position=(0.03, 0.22))

    def notes(self) -> list[Note]:
        names = self.groups.names
        lost = [name for name, ratio in zip(names[1:], self.ratios, strict=True) if np.isnan(ratio.value)]
        if not lost:
            return []
        without = [name for name, events in zip(names, self.groups.events, strict=True) if not events]
        why = f"there is no event in {listed(without)}" if without else "their events do not overlap in time"
        return [
            warning(
                f"The hazard ratio of {listed(lost)} against {names[0]} is not estimable: {why}. Merge small "
                "groups, or rely on the rank test."
            )
        ]


def event_odds_ratio(groups: Groups) -> Interval:
    """For two groups: the mid-p odds ratio of having an observed event, which ignores follow-up time."""
    events = groups.selection.survival.event.astype(np.int64)
    return mid_p_odds_ratio(cross_tabulate(groups.codes, events, (2, 2)))
