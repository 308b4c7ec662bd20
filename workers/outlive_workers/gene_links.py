"""The columns that name genes, with links to their public pages. Only a reader's click follows one."""

import re
from collections.abc import Sequence

from outlive_workers.arrays import Ints
from outlive_workers.cohort.cohort import Expression, Organism
from outlive_workers.result import TableColumn, column
from outlive_workers.wording import capitalised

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


def annotation_columns(matrix: Expression, genes: Ints) -> list[TableColumn]:
    """What the file said of these genes, such as their descriptions."""
    return [
        column(f"annotation_{k + 1}", capitalised(label), [texts[j] for j in genes.tolist()], "text")
        for k, (label, texts) in enumerate(matrix.annotations.items())
    ]
