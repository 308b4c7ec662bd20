"""What the learners of two classes have in common."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from outlive_workers.arrays import Floats, Ints
from outlive_workers.learners.base import Fit, Learner
from outlive_workers.learners.data import Centred, Dataset, centre
from outlive_workers.learners.linear import LinearModel
from outlive_workers.learners.pattern_settings import Preparation
from outlive_workers.patterns.normalise import varies
from outlive_workers.result import warning
from outlive_workers.stats.outcomes import Classes, Outcome


@dataclass(frozen=True)
class Prepared:
    """The training samples' values of the genes that pass the filters and vary."""

    classes: Classes
    centred: Centred
    positions: Ints  # in the training matrix
    values: Floats

    def only(self, genes: Ints) -> Prepared:
        return replace(self, positions=self.positions[genes], values=np.take(self.values, genes, axis=1))

    def majority(self, reason: str) -> Fit:
        """The model for when there is nothing to go by."""
        nothing, margin = np.empty(0, np.int64), float(self.classes.target.mean() - 0.5)
        weights = np.zeros(self.centred.clinical.shape[1])
        model = LinearModel(predictors=self.centred.predictors(nothing), weights=weights, intercept=margin)
        text = f'{reason} Every sample is called "{self.classes.worded[margin > 0]}", the larger class.'
        return Fit(model, nothing, notes=[warning(text)])


class Classifier(Preparation, Learner):
    outcomes: ClassVar[tuple[type[Outcome], ...]] = (Classes,)

    def prepare(self, data: Dataset) -> Prepared:
        assert isinstance(data.outcome, Classes), "Learner.check admits only the outcomes it names"
        centred = centre(data)
        # A missing value takes the gene's mean, as it will when the model is applied. The others stay exact:
        # a rounding error above the floor of the logarithm would count as variation.
        at_mean = np.isnan(data.genes) | (centred.sds == 0)
        complete = np.where(at_mean, centred.all_predictors.gene_means, data.genes)
        prepared = Prepared(data.outcome, centred, *self.filtered(complete, data.present))
        return prepared.only(np.flatnonzero(varies(prepared.values)))
