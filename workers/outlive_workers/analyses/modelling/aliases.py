"""A table of the names that one gene goes by, and the genes that cohorts share."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from outlive_workers.analyses.context import Context
from outlive_workers.cohort.steps.apply import repeat_steps
from outlive_workers.errors import InputError
from outlive_workers.learners.data import Dataset
from outlive_workers.options import ADVANCED, FileId
from outlive_workers.readers.files import read_file
from outlive_workers.result import Note, info
from outlive_workers.storage import Source
from outlive_workers.validation.matching import Aliases, find_genes, gene_key
from outlive_workers.wording import counted, listed

MOST_NAMES_PER_GENE = 200

AliasFile = Annotated[
    FileId | None,
    Field(
        title="Gene aliases",
        description="A table in which each row holds names of one gene, for those not found by their own.",
        json_schema_extra=ADVANCED,
    ),
]


def _parse_aliases(source: Source) -> Aliases:
    table = read_file(source).tables[0]
    aliases = defaultdict(list)
    # The first row may be a header or a gene; as a gene, a header does no harm.
    for line, cells in [(1, table.header), *table.rows()]:
        names = {gene_key(name.strip()) for cell in cells for name in re.split(r"\||///|[,;]", cell)}
        names -= {"", "-", "---", "NA"}
        if len(names) > MOST_NAMES_PER_GENE:
            raise InputError(
                f"{table.label} has {len(names):,} names in {table.place(line)}, too many for one gene."
            )
        for name in names:
            aliases[name].append(names)
    return aliases


def load_aliases(file_id: str | None, context: Context) -> Aliases:
    return {} if file_id is None else context.load(file_id, _parse_aliases)


def keep_shared_genes(
    data: Dataset,
    history: Sequence[Mapping[str, Any]],
    cohort_ids: Sequence[str],
    aliases: Aliases,
    context: Context,
) -> tuple[Dataset, Note]:
    """Only the other cohorts' gene names are used."""
    shared, names = np.ones(len(data.gene_names), np.bool_), []
    for cohort_id in dict.fromkeys(cohort_ids):
        other = repeat_steps(context.cohort(cohort_id), history, ())
        shared &= find_genes(data.gene_names, other.matrix().genes, aliases).positions >= 0
        names.append(other.name)
        if not shared.any():
            raise InputError(
                f"No gene is shared with {listed(names)}. Map probes to genes first, or give aliases."
            )
    text = (
        f"Only the {counted(int(shared.sum()), 'gene')} of {len(shared):,} shared with {listed(names, 20)} "
        "were used; no outcome of those cohorts was read."
    )
    return data.with_genes(np.flatnonzero(shared)), info(text)
