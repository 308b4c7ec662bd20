"""A cohort's name, from the names of its files."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from outlive_workers.readers.names import word_set

# They say what a file holds, and not whose data it is.
_CONTENTS = word_set(
    "clinical clin clinic pheno phenotype phenotypes pdata metadata meta survival surv outcome outcomes "
    "patient patients sample samples annotation annotations info data dataset table cohort export final "
    "expression expr exprs matrix series counts count raw normalised normalized norm log2 tpm fpkm cpm rsem "
    "gene genes mrna rna rnaseq seq v2 microarray platform dictionary covar covariates time event events"
)


def cohort_name(file_names: Sequence[str]) -> str:
    """That of the first file, unless it only says what the file holds and another's tells more."""
    first, *others = map(_stem, file_names)
    name = first if _telling_part(first) else next(filter(None, map(_telling_part, others)), first)
    return name[:200].strip() or "Cohort"


def _stem(file_name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)\.gz$", "", file_name)).stem.removesuffix("_series_matrix")


def _telling_part(stem: str) -> str:
    """ "TCGA-BRCA" of "TCGA-BRCA_expression (2)"; empty if there is none."""
    words = re.finditer(r"[^\W_]+", re.sub(r"\(\d+\)$", "", stem))
    own = [word for word in words if word[0].lower() not in _CONTENTS]
    return stem[own[0].start() : own[-1].end()] if any(len(word[0]) > 2 for word in own) else ""
