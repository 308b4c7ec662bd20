"""The support vector machine, on z-scores of the genes and the clinical terms."""

import warnings
from typing import ClassVar, Literal

import numpy as np
from pydantic import ConfigDict, Field

from outlive_workers.arrays import Floats
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Fit, Model
from outlive_workers.learners.class_models import Kernel, KernelFunction, KernelModel, LogLinearModel
from outlive_workers.learners.classifier import Classifier, Prepared
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.linear import LinearModel
from outlive_workers.options import ADVANCED
from outlive_workers.patterns.genes import best_genes, fisher_scores
from outlive_workers.result import warning

# The kernel is held for every pair of samples.
MOST_SAMPLES = 10_000
MOST_ITERATIONS = 10_000_000
GENES_LISTED = 100
CORTES = "Cortes C, Vapnik V (1995). Support-vector networks. Machine Learning 20:273–297."
_KERNELS = {"linear": "Linear", "polynomial": "Polynomial", "rbf": "Radial"}


class SvmClassifier(Classifier):
    kernel: Kernel = Field("linear", title="Kernel", json_schema_extra={"x-labels": {**_KERNELS}})
    cost: float = Field(
        1,
        gt=0,
        le=1e6,
        title="Cost",
        description="Of a training sample on the wrong side. Lower gives a smoother boundary.",
        json_schema_extra=ADVANCED,
    )
    degree: int = Field(
        3, ge=1, le=10, title="Degree", json_schema_extra={"x-when": {"kernel": ["polynomial"]}}
    )

    def check(self, data: Dataset) -> None:
        super().check(data)
        if len(data) > MOST_SAMPLES:
            raise InputError(f"{self.title} takes at most {MOST_SAMPLES:,} samples. Select fewer in a step.")

    def machine_methods(self) -> str:
        degree = f" of degree {self.degree}" * (self.kernel == "polynomial")
        kernel = _KERNELS[self.kernel].lower()
        return f"A support vector machine with a {kernel} kernel{degree} and cost {self.cost:g} was fitted to"

    def fit_machine(self, prepared: Prepared) -> Fit:
        """Uses every prepared gene, and lists the leading ones."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import SVC

        values, target = np.hstack([prepared.values, prepared.centred.clinical]), prepared.classes.target
        means, sds = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0, ddof=1), 1)
        z, function = (values - means) / sds, KernelFunction(kernel=self.kernel, degree=self.degree)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            machine = SVC(kernel="precomputed", C=self.cost, max_iter=MOST_ITERATIONS)
            machine.fit(function.between(z, z), target)
        vectors, duals, intercept = z[machine.support_], machine.dual_coef_[0], float(machine.intercept_[0])

        model: Model
        if self.kernel == "linear":
            per_sd = duals @ vectors
            model = self._linear_model(prepared, per_sd / sds, means, intercept)
            importance = np.abs(per_sd[: len(prepared.positions)])
        else:
            model = KernelModel(
                predictors=prepared.centred.predictors(prepared.positions),
                floor=self.log_floor,
                means=means,
                sds=sds,
                function=function,
                support_vectors=vectors,
                weights=duals,
                intercept=intercept,
            )
            importance = fisher_scores(prepared.values, target)
        leading = np.argsort(-importance, kind="stable")[:GENES_LISTED]
        return Fit(
            model,
            prepared.positions[leading],
            notes=[warning("The fit stopped before it converged. Lower the cost.")] * machine.fit_status_,
            importance=importance[leading] if model.coefficients() is None else None,
        )

    def _linear_model(self, prepared: Prepared, weights: Floats, means: Floats, intercept: float) -> Model:
        predictors = prepared.centred.predictors(prepared.positions)
        if not self.log:
            return LinearModel(predictors=predictors, weights=weights, intercept=intercept)
        intercept -= float(weights @ means)
        return LogLinearModel(predictors=predictors, floor=self.floor, weights=weights, intercept=intercept)


class Svm(SvmClassifier):
    """Draws the widest margin between two classes, from all the genes or from the best."""

    model_config = ConfigDict(title="Support vector machine")

    name: Literal["svm"] = "svm"

    title: ClassVar[str] = "SVM"
    references: ClassVar[tuple[str, ...]] = (CORTES,)

    def fit(self, data: Dataset, seed: int, explain: bool = False) -> Fit:
        prepared = self.prepare(data)
        if not len(prepared.positions) and not prepared.centred.clinical.size:
            return prepared.majority("No gene varies.")
        return self.fit_machine(
            prepared.only(best_genes(prepared.values, prepared.classes.target, self.top_genes))
        )

    def methods(self) -> str:
        return f"{self.preparation_methods()}{self.machine_methods()} the z-scores of the predictors."
