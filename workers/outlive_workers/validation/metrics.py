"""How predictions are judged, the same way in a held-out fold and in a new cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.cohort.cohort import TimeUnit, time_factor
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Model
from outlive_workers.learners.cox import CoxModel
from outlive_workers.result import Note, info
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.kaplan_meier import kaplan_meier
from outlive_workers.stats.outcomes import Classes, Numbers, Outcome, Survival
from outlive_workers.stats.prediction import Censoring, brier, dynamic_rocs, mean_over, uno
from outlive_workers.wording import number

GRID_POINTS = 20
_SAMPLED_NOTE = info(
    "The patients were sampled by their outcome, so the share with an event is not a risk. There is no Brier "
    "score, calibration or decision curve, and survival curves only compare groups."
)
_COMPETING_NOTE = info(
    "C counts competing events as censored, so it judges the cause-specific hazard. A good prediction of the "
    "cumulative incidence, such as Fine and Gray's, can have a low C."
)


@dataclass(frozen=True)
class Metric:
    label: str
    limits: tuple[float, float] = (0.0, 1.0)
    higher_is_better: bool = True


METRICS = {
    "c_index": Metric("Harrell's C"),
    "uno_c": Metric("Uno's C"),
    "auc": Metric("AUC"),
    "brier": Metric("Brier score", higher_is_better=False),
    "brier_null": Metric("Brier score of the null model", higher_is_better=False),
    "ipa": Metric("Index of prediction accuracy", (-np.inf, 1)),
    "integrated_brier": Metric("Integrated Brier score", higher_is_better=False),
    "integrated_brier_null": Metric("Integrated Brier score of the null model", higher_is_better=False),
    "observed_over_expected": Metric("Observed / expected", (0, np.inf)),
    "calibration_slope": Metric("Calibration slope", (-np.inf, np.inf)),
    "accuracy": Metric("Accuracy"),
    "sensitivity": Metric("Sensitivity"),
    "specificity": Metric("Specificity"),
    "r_squared": Metric("R²", (-np.inf, 1)),
    "rmse": Metric("RMSE", (0, np.inf), higher_is_better=False),
}


@dataclass(frozen=True)
class Predictions:
    """Per row. Without survival curves there are only scores."""

    scores: Floats
    survival: Floats | None = None  # rows x the yardstick's times
    # On the scale of a Cox model's linear predictor.
    log_hazard: Floats | None = None

    def take(self, rows: Ints) -> Predictions:
        parts = (self.survival, self.log_hazard)
        return Predictions(self.scores[rows], *(None if part is None else part[rows] for part in parts))


@dataclass(frozen=True)
class Measures:
    values: dict[str, float]
    # Where a value is a mean over rows: over how many.
    counts: dict[str, int] = field(default_factory=dict)
    # Over the yardstick's times.
    curves: dict[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Yardstick:
    """What all the evaluated rows decide together: the times, the censoring weights and the null model."""

    horizon: float = np.nan
    # Ascending. They hold the horizon, the grid and any other times of interest.
    times: Floats = field(default_factory=lambda: np.empty(0))
    grid: Floats = field(default_factory=lambda: np.empty(0))
    # The positions of the horizon and of those other times.
    of_interest: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    # None where such weights would be wrong.
    censoring: Censoring | None = None
    # The Kaplan-Meier curve at `times`; None where the rows say nothing of absolute risk.
    null: Floats | None = None
    variance: float = np.nan  # of a numeric outcome
    notes: tuple[Note, ...] = ()
    # Such rows distort hazard ratios as well as risks, and so have no calibration slope either.
    sampled_by_outcome: bool = False

    @classmethod
    def of(
        cls,
        outcome: Outcome,
        horizon: float | None = None,
        unit: TimeUnit | None = None,
        *,
        sampled_by_outcome: bool = False,
        at: Sequence[float] = (),
        grid: Sequence[float] = (),
    ) -> Yardstick:
        if not isinstance(outcome, Survival):
            return cls().refitted(outcome)
        if horizon is None:
            horizon = usual_horizon(outcome, unit)
        elif horizon > outcome.time.max():
            last = f"{number(outcome.time.max())} {unit or ''}".strip()
            raise InputError(f"Follow-up ends at {last}, before the horizon. Choose an earlier horizon.")
        bare = cls(
            horizon, notes=(_SAMPLED_NOTE,) * sampled_by_outcome, sampled_by_outcome=sampled_by_outcome
        )
        if outcome.start is not None or outcome.competing is not None:
            what = "delayed entry" if outcome.start is not None else "competing events"
            text = (
                f"With {what} there is no Uno's C, AUC, Brier score or calibration plot: the censoring "
                "weights behind them would be wrong."
            )
            censored = (_COMPETING_NOTE,) * (outcome.competing is not None)
            return replace(bare, notes=(*bare.notes, info(text), *censored))
        points = np.unique(grid if grid else horizon * (np.arange(1, GRID_POINTS + 1) / GRID_POINTS))
        times = np.unique([*points, *at, horizon])
        return replace(
            bare,
            times=times,
            grid=points,
            of_interest=np.searchsorted(times, np.unique([*at, horizon])),
            censoring=Censoring.of(outcome),
            null=None if sampled_by_outcome else kaplan_meier(outcome).at(times),
        )

    def refitted(self, outcome: Outcome) -> Self:
        """The same times for other rows, such as a bootstrap sample."""
        if isinstance(outcome, Numbers):
            return replace(self, variance=float(outcome.values.var()))
        if isinstance(outcome, Classes) or self.censoring is None:
            return self
        null = None if self.null is None else kaplan_meier(outcome).at(self.times)
        return replace(self, censoring=Censoring.of(outcome), null=null)

    @property
    def at_horizon(self) -> int:
        return int(np.searchsorted(self.times, self.horizon))

    def predict(self, model: Model, x: Floats, time_scale: float = 1.0) -> Predictions:
        """`time_scale` turns these times into the model's unit."""
        scores = model.scores(x)
        times = in_unit(np.append(self.times, self.horizon), time_scale)
        curves = None if np.isnan(self.horizon) else model.survival(x, times)
        if curves is None:
            # A Cox model of one cause, or of very many strata, has a linear predictor and no curves.
            return Predictions(scores, log_hazard=scores if isinstance(model, CoxModel) else None)
        log_hazard = scores if model.coefficients() is not None else log_cumulative_hazard(curves[:, -1])
        return Predictions(scores, None if self.null is None else curves[:, :-1], log_hazard)

    def measure(
        self,
        outcome: Outcome,
        predictions: Predictions,
        strata: Ints | None = None,
        *,
        whole_auc: bool = True,
    ) -> Measures:
        """Without `whole_auc` the AUC is taken only at the times of interest, which is quicker."""
        scores, n = predictions.scores, len(outcome)
        values = {"c_index": concordance(outcome, scores, strata=strata).c}
        if isinstance(outcome, Classes):
            right = (scores > 0) == outcome.target
            shares = {"accuracy": right, "sensitivity": right[outcome.target]}
            shares["specificity"] = right[~outcome.target]
            values["auc"] = values["c_index"]
            values |= {name: rows.mean() if len(rows) else np.nan for name, rows in shares.items()}
            return Measures(values, {name: len(rows) for name, rows in shares.items()})
        if isinstance(outcome, Numbers):
            error = float(np.mean((scores - outcome.values) ** 2))
            values |= {
                "r_squared": 1 - error / self.variance if self.variance else np.nan,
                "rmse": error**0.5,
            }
            return Measures(values, {"r_squared": n, "rmse": n})
        if self.censoring is None:
            return Measures(values)
        values["uno_c"] = uno(outcome, scores, self.censoring, self.horizon, strata).c
        taken = slice(None) if whole_auc else self.of_interest
        curves = {"auc": np.full(len(self.times), np.nan)}
        curves["auc"][taken] = [
            r.area for r in dynamic_rocs(outcome, scores, self.censoring, self.times[taken], strata)
        ]
        if self.null is not None and predictions.survival is not None:
            for name, survival in (("brier", predictions.survival), ("brier_null", self.null[None, :])):
                curves[name] = brier(outcome, survival, self.censoring, self.times)
                if len(self.grid):
                    on_grid = curves[name][np.searchsorted(self.times, self.grid)]
                    values[f"integrated_{name}"] = mean_over(self.grid, on_grid)
        values |= {name: float(curve[self.at_horizon]) for name, curve in curves.items()}
        return Measures(values, {name: n for name in values if "brier" in name}, curves)


def in_unit(times: Floats, factor: float) -> Floats:
    """Converted and rounded, so that 60 months are exactly 5 years and an event then is not after them."""
    return times if factor == 1 else np.round(times * factor, 10)


def log_cumulative_hazard(survival: Floats) -> Floats:
    """Stands in for a linear predictor. A certain prediction would make it infinite."""
    return np.asarray(np.log(-np.log(np.clip(survival, 0.001, 0.999))))


def usual_horizon(outcome: Survival, unit: TimeUnit | None) -> float:
    """The latest round time at which a quarter of the patients are still followed."""
    limit = float(np.quantile(outcome.time, 0.75)) or float(outcome.time.max())
    if limit <= 0:
        return 0.0
    year = round(time_factor("years", unit)) if unit else np.inf
    if limit >= year:
        candidates = year * np.array([1.0, 2, 3, 5, 10])
    else:
        candidates = 10 ** np.floor(np.log10(limit)) * np.array([0.5, 1.0, 2, 3, 5])
    horizon = float(candidates[candidates <= limit].max())
    early = outcome.event & (outcome.time <= horizon)
    # With late events only, a round time would have nothing to judge.
    if outcome.event.any() and early.sum() < outcome.event.sum() / 10:
        return float(np.median(outcome.time[outcome.event]))
    return horizon
