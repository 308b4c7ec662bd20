"""Links from a table of genes to their public pages. Only the reader's click ever follows one."""

import re
from collections.abc import Sequence

from outlive_workers.cohort.cohort import Organism
from outlive_workers.result import TableColumn, column

_SEARCH = "https://www.ncbi.nlm.nih.gov/gene/?term="
# Ensembl and RefSeq accessions, Entrez ids and Affymetrix probe sets.
_ACCESSION = re.compile(r"ENS[A-Z]*\d+(\.\d+)?|[NX][MR]_\d+(\.\d+)?|\d+|.+_at")


def gene_link(organism: Organism, names: Sequence[str]) -> str:
    """An address in which "{}" stands for one of the names: a search by symbol, unless most are ids."""
    sample = names[:200]
    accessions = sum(_ACCESSION.fullmatch(name) is not None for name in sample)
    field = "" if 2 * accessions > len(sample) else "%5Bsym%5D"
    return f"{_SEARCH}{{}}{field}+AND+{organism}%5Borgn%5D"


def gene_column(names: Sequence[str], organism: Organism) -> TableColumn:
    return column("gene", "Gene", names, "text", link=gene_link(organism, names))
