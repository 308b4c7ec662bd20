"""Reads a cross-validation: means over the folds, with intervals that allow for shared training data."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.learners.findings import WITHOUT_GENES
from outlive_workers.result import Note, warning
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.intervals import Interval, corrected_mean, wald, wilson
from outlive_workers.stats.outcomes import Survival
from outlive_workers.validation.calibration import calibration_slope, observed_risk
from outlive_workers.validation.engine import Findings, Study, mean_defined
from outlive_workers.validation.folds import Folds
from outlive_workers.validation.metrics import METRICS

MOST_FOLD_NOTES = 5
_SHARES = ("accuracy", "sensitivity", "specificity")


@dataclass(frozen=True)
class Performance:
    """Of one contender, in a study that has folds."""

    study: Study
    findings: Findings

    @property
    def key(self) -> str:
        return self.findings.contender.key

    @property
    def title(self) -> str:
        return self.findings.contender.title

    @property
    def folds(self) -> Folds:
        assert self.study.folds is not None
        return self.study.folds

    @cached_property
    def strata(self) -> Ints | None:
        return self.findings.contender.strata(self.study.data)

    def _by_row(self, name: str) -> Floats | None:
        """Repeats x rows, or None if some fold's model does not predict it."""
        values = np.empty(self.folds.codes.shape)
        for (repeat, fold), held_out in zip(self.folds.splits, self.findings.held_out, strict=True):
            if getattr(held_out, name) is None:
                return None
            values[repeat, self.folds.held_out(repeat, fold)] = getattr(held_out, name)
        return values

    @cached_property
    def scores(self) -> Floats:
        scores = self._by_row("scores")
        assert scores is not None
        return scores

    @cached_property
    def pooled_scores(self) -> Floats:
        """For ranking across folds. Constant models tie: their means run against what was held out."""
        constant = np.asarray(self._by_row("is_constant"), np.bool_)
        return (
            np.where(constant, self.scores[constant].mean(), self.scores) if constant.any() else self.scores
        )

    @cached_property
    def risk(self) -> Floats | None:
        return self._by_row("risk")

    def by_fold(self, metric: str) -> Floats:
        return np.array([fold.measures.values.get(metric, np.nan) for fold in self.findings.held_out])

    def _weights(self, metric: str) -> Floats:
        """A mean over rows weighs each fold by its rows, and so equals the pooled value."""
        return np.array([fold.measures.counts.get(metric, 1) for fold in self.findings.held_out], np.float64)

    def curve(self, name: str) -> Floats | None:
        """A metric over the yardstick's times."""
        curves = [fold.measures.curves.get(name) for fold in self.findings.held_out]
        if any(curve is None for curve in curves):
            return None
        values = np.array(curves)
        weights = self._weights(name)[:, None] * np.isfinite(values)
        total = weights.sum(axis=0)
        return np.asarray(np.nansum(values * weights, axis=0) / np.where(total > 0, total, np.nan))

    @cached_property
    def estimates(self) -> dict[str, Interval]:
        measured = [
            name for name in METRICS if all(name in f.measures.values for f in self.findings.held_out)
        ]
        estimates = {name: self._estimate(name) for name in measured}
        outcome = self.study.data.outcome
        if isinstance(outcome, Survival):
            estimates |= {} if self.study.yardstick.sampled_by_outcome else self._calibration(outcome)
        elif np.isnan(estimates["c_index"].value):
            # Folds too small to hold a pair leave only the pooled scores.
            estimates |= {name: self.pooled_c for name in ("c_index", "auc") if name in estimates}
        return estimates

    def _estimate(self, metric: str) -> Interval:
        values, weights = self.by_fold(metric), self._weights(metric)
        if metric == "rmse":
            squared = corrected_mean(values**2, self.folds.test_to_train, weights).clipped(0, np.inf)
            return Interval(squared.value**0.5, squared.lower**0.5, squared.upper**0.5)
        mean = corrected_mean(values, self.folds.test_to_train, weights)
        if metric in _SHARES:
            # Folds without a single error show no spread, yet the samples are few.
            binomial = wilson(mean.value, weights.sum() / len(self.folds.codes))
            mean = Interval(
                mean.value, np.fmin(mean.lower, binomial.lower), np.fmax(mean.upper, binomial.upper)
            )
        return mean.clipped(*METRICS[metric].limits)

    def _calibration(self, outcome: Survival) -> dict[str, Interval]:
        found = {}
        if (log_hazard := self._by_row("log_hazard")) is not None:
            within = 0 if self.strata is None else self.strata * len(self.folds.names)
            patients, subdistribution = self.study.data.patients, self.findings.contender.subdistribution
            slopes = [
                calibration_slope(outcome, values, patients, codes + within, subdistribution)[0]
                for values, codes in zip(log_hazard, self.folds.codes, strict=True)
            ]
            parts = zip(*((slope.value, slope.lower, slope.upper) for slope in slopes), strict=True)
            found["calibration_slope"] = Interval(*map(mean_defined, parts))
        if self.risk is not None and (expected := float(self.risk.mean())):
            seen = observed_risk(outcome, self.study.yardstick.horizon)
            found["observed_over_expected"] = Interval(
                seen.value / expected, seen.lower / expected, seen.upper / expected
            )
        return found

    @cached_property
    def pooled_c(self) -> Interval:
        """Over all held-out scores together, although they come from different models."""
        data = self.study.data
        found = [
            concordance(data.outcome, scores, strata=self.strata, clusters=data.patients)
            for scores in self.pooled_scores
        ]
        c, se = mean_defined([one.c for one in found]), mean_defined([one.se for one in found])
        return wald(c, se).clipped(0, 1)

    def difference(self, other: Performance, metric: str) -> Interval:
        """This minus the other, paired by fold."""
        differences = self.by_fold(metric) - other.by_fold(metric)
        return corrected_mean(differences, self.folds.test_to_train, self._weights(metric))

    def notes(self) -> list[Note]:
        """What went wrong in the folds, each thing once."""
        held_out, total = self.findings.held_out, len(self.findings.held_out)
        # Empty folds are counted below, and the table of folds gives each one's reason.
        warnings = (dict.fromkeys(n.text for n in fold.notes if n.level == "warning") for fold in held_out)
        texts = Counter(text for own in warnings for text in own if not text.endswith(WITHOUT_GENES))
        notes = [
            warning(f"{self.title}, in {count:,} of {total:,} folds: {text}")
            for text, count in texts.most_common(MOST_FOLD_NOTES)
        ]
        if len(texts) > MOST_FOLD_NOTES:
            more = len(texts) - MOST_FOLD_NOTES
            notes.append(warning(f"{self.title}: the table of folds has {more:,} more such warnings."))
        flat = sum(len(fold.scores) > 1 and not np.ptp(fold.scores) for fold in held_out)
        empty = sum(not len(fold.selected) for fold in held_out) * self.findings.contender.learner.uses_genes
        empty *= bool(self.study.data.gene_names)
        if empty or flat:
            what = f"selected no gene in {empty:,}" if empty else f"gave everybody one score in {flat:,}"
            tied = " Equal scores count as a C of 0.5." if flat else ""
            notes.append(
                warning(f"{self.title} {what} of {total:,} folds. Their patients were still scored.{tied}")
            )
        return notes
