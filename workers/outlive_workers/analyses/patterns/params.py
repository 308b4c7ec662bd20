"""The parameters of a search for patterns. Its views read them again, to draw from the same matrix."""

from pydantic import Field

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import CohortParams
from outlive_workers.analyses.patterns.arrays import Arrays, Gaps, load_arrays, select_samples
from outlive_workers.analyses.patterns.phenotype import SearchedPhenotype
from outlive_workers.learners.pattern_settings import PatternSettings
from outlive_workers.options import Seed


class _Subjects(CohortParams):
    phenotype: SearchedPhenotype = Field(title="Phenotype")


class Params(Gaps, PatternSettings, _Subjects):
    seed: Seed = 1

    def arrays(self, context: Context) -> Arrays:
        return load_arrays(
            select_samples(context.cohort(self.cohort), self, self.phenotype), self, self.impute
        )
