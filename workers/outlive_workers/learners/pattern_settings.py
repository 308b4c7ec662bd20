"""The settings that pattern discovery, its classifiers and clustering share."""

from typing import Any

import numpy as np
from pydantic import Field

from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.cohort.cohort import Expression
from outlive_workers.cohort.steps.suggest import suggest_steps
from outlive_workers.errors import InputError
from outlive_workers.options import ADVANCED, Options
from outlive_workers.patterns.discovery import LEVEL, Problem
from outlive_workers.patterns.genes import logged
from outlive_workers.patterns.search import USUAL_BUDGET, Search
from outlive_workers.result import Note, warning
from outlive_workers.wording import capitalised, counted

CALIFANO = (
    "Califano A, Stolovitzky G, Tu Y (2000). Analysis of gene expression microarrays for phenotype "
    "classification. Proceedings of ISMB 8:75–85."
)
LEPRE = (
    "Lepre J, Rice JJ, Tu Y, Stolovitzky G (2004). Genes@Work: an efficient algorithm for pattern discovery "
    "and multivariate feature selection in gene expression data. Bioinformatics 20:1033–1044."
)


def _advanced(placeholder: str) -> dict[str, Any]:
    return {**ADVANCED, "x-placeholder": placeholder}


class Filters(Options):
    """The steps that do not look at the classes, in their order."""

    min_present: float = Field(
        0,
        ge=0,
        le=100,
        title="Least present calls (%)",
        description="Drop genes with fewer Affymetrix present calls. 20 is usual.",
        json_schema_extra=ADVANCED,
    )
    log: bool = Field(
        False,
        title="Take logarithms",
        description="For intensities that are not on a log scale yet.",
    )
    floor: float = Field(
        20,
        gt=0,
        title="Floor of the logarithm",
        description="Smaller values are raised to this one first.",
        json_schema_extra={**ADVANCED, "x-when": {"log": True}},
    )
    min_sd: float = Field(
        0,
        ge=0,
        title="Least standard deviation",
        description="Drop genes that vary less, after any logarithm.",
        json_schema_extra=ADVANCED,
    )

    @property
    def log_floor(self) -> float | None:
        return self.floor if self.log else None

    def filtered(self, values: Floats, present: Bools | None) -> tuple[Ints, Floats]:
        """The positions of the genes that pass, and their values after any logarithm."""
        kept = np.arange(values.shape[1])
        if self.min_present:
            if present is None:
                raise InputError(
                    "This cohort has no present calls, which come with .affy files. Set the least "
                    "present calls to 0."
                )
            kept = np.flatnonzero(100 * present.sum(axis=0) >= self.min_present * len(present))
        values = logged(np.take(values, kept, axis=1) if self.min_present else values, self.log_floor)
        if self.min_sd:
            spread = np.ma.masked_invalid(values).std(axis=0, ddof=1).filled(0) >= self.min_sd
            kept, values = kept[spread], np.compress(spread, values, axis=1)
        if not len(kept):
            raise InputError(
                "No gene passes the filters. Lower the least present calls or standard deviation."
            )
        return kept, values

    def scale_notes(self, values: Floats) -> list[Note]:
        """Of filtered values: the two scales on which shuffled labels give strong patterns too."""
        if not self.log:
            text = (
                "The values do not look log-transformed. A few large ones can then make chance patterns, "
                'which hide real ones. Turn on "Take logarithms", with a floor below most values.'
            )
            return [warning(text)] if suggest_steps(Expression((), values)) else []
        if (share := ((values <= np.log2(self.floor)).mean(axis=0) > 0.5).mean()) < 0.2:
            return []
        text = (
            f"{share:.0%} of the genes are at the floor of the logarithm in most samples. Such ties make "
            "chance patterns, which hide real ones. Filter by present calls, or lower the floor."
        )
        return [warning(text)]

    def _steps(self) -> list[str]:
        steps = {
            f"genes with under {self.min_present:g}% present calls were dropped": self.min_present,
            f"values were raised to at least {self.floor:g} and transformed to log2": self.log,
            f"genes with a standard deviation under {self.min_sd:g} were dropped": self.min_sd,
        }
        return [text for text, applies in steps.items() if applies]

    def preparation_methods(self) -> str:
        """A sentence and a space, or nothing."""
        text = "; ".join(self._steps())
        return text and f"{capitalised(text)}. "


class Preparation(Filters):
    top_genes: int | None = Field(
        None,
        ge=1,
        le=1_000_000,
        title="Keep the top genes",
        description="By Fisher score (signal to noise). They are chosen anew in every fold and permutation.",
        json_schema_extra=_advanced("All genes"),
    )

    def _steps(self) -> list[str]:
        best = f"the {counted(self.top_genes or 0, 'gene')} with the highest Fisher score were kept"
        return super()._steps() + [best] * bool(self.top_genes)


class PatternSettings(Preparation):
    delta: float = Field(
        0.1,
        ge=0,
        le=1,
        title="Delta",
        description="How far a gene's normalised values may differ within a pattern. Usually 0.05 to 0.2.",
    )
    min_support: int | None = Field(
        None,
        ge=1,
        le=1_000_000,
        title="Least support",
        description="Find every pattern of at least this many samples, in place of a number of patterns.",
        json_schema_extra={"x-placeholder": "By number of patterns"},
    )
    max_patterns: int = Field(
        100,
        ge=1,
        le=50_000,
        title="Number of patterns",
        description="Those with the most samples, before their significance is judged.",
    )
    min_genes: int = Field(2, ge=1, le=1_000_000, title="Fewest genes", description="In a pattern.")
    threshold: float | None = Field(
        0.01,
        gt=0,
        title="Threshold",
        description="Drop a pattern if uniform random data would hold more than this many of its size.",
        json_schema_extra=_advanced("Keep all"),
    )
    independent: bool = Field(
        False,
        title="Independent patterns only",
        description="Keep only significant patterns that no better one explains.",
    )
    permutations: int = Field(
        99,
        ge=0,
        le=9_999,
        title="Permutations",
        description="The search is repeated on shuffled labels. With 0, chance patterns pass as significant.",
        json_schema_extra=ADVANCED,
    )
    budget: int = Field(
        USUAL_BUDGET,
        ge=10,
        le=1_000_000,
        title="Budget",
        description="A search stops at about this many patterns, or at the work that so many would take.",
        json_schema_extra=ADVANCED,
    )

    def problem(self, values: Floats, target: Bools, seed: int) -> Problem:
        search = Search(self.delta, self.min_genes, self.min_support, self.max_patterns, self.budget)
        return Problem(values, target, self.top_genes, search, seed)

    def search_methods(self) -> str:
        which = (
            f"All maximal patterns of at least {counted(self.min_support, 'sample')}"
            if self.min_support
            else f"The {counted(self.max_patterns, 'maximal pattern')} with the most samples"
        )
        sentences = {
            "Each gene was mapped through a Gaussian kernel estimate of its distribution among the controls. "
            f"{which} and at least {counted(self.min_genes, 'gene')} were enumerated, with delta "
            f"{self.delta:g}.": True,
            f"Those expected over {self.threshold} times in uniform data were dropped.": self.threshold,
            f"A pattern was significant if its score beat the best scores of {self.permutations:,} searches "
            f"on shuffled labels, at an adjusted p of {LEVEL}.": self.permutations,
            "Significant patterns that a better one made expected were dropped.": self.independent,
        }
        return " ".join(text for text, applies in sentences.items() if applies)
