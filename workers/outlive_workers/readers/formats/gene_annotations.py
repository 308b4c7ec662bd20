"""What genes do: GO annotations (GAF 1 and 2) and gene sets (GMT)."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from outlive_workers.errors import InputError
from outlive_workers.ontology.library import Annotations, Edition, GeneSets
from outlive_workers.readers import limits

GAF_COLUMNS = 13  # up to the taxon; the later ones are not read
GENES = limits.Limit(1_000_000, "genes", "Use the file of one species.")
MEMBERS = limits.Limit(30_000_000, "members of sets")


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


def read_gaf(label: str, lines: Iterable[str], edition: Edition) -> Annotations:
    genes, terms, codes = _numbering(), _numbering(), _numbering()
    rows, products = array("q"), set()
    named: defaultdict[str, set[str]] = defaultdict(set)
    taxa: Counter[str] = Counter()
    for number, line in enumerate(lines, 1):
        if line.startswith("!") or line.isspace():
            continue
        cells = line.split("\t", GAF_COLUMNS)
        if len(cells) < GAF_COLUMNS or not cells[4]:
            raise InputError(
                f"Line {number:,} of {label} is no GAF annotation, which has a term in the fifth of its 15 "
                "or 17 columns. The file may have been cut short: download it again."
            )
        symbol = cells[2] or cells[1]
        gene = genes[symbol]
        if (product := (gene, cells[1], cells[10])) not in products:
            products.add(product)
            GENES.check(len(products), label)
            taxa[cells[12].partition("|")[0].strip()] += 1
            # A bare number could as well be a row's or a probe's.
            for name in (cells[1], *cells[10].split("|")):
                if name and not name.isdigit():
                    named[name].add(symbol)
        if "NOT" not in cells[3].upper().split("|"):
            rows.extend((gene, terms[cells[4]], codes[cells[6]]))
            if not number % 4096:
                limits.ROWS.check(number, label)
    if not rows:
        raise InputError(f"{label} holds no annotation.")
    gene_of, term_of, code_of = np.array(rows).reshape(-1, 3).T.copy()
    return Annotations(
        edition=edition,
        genes=list(genes),
        terms=list(terms),
        codes=list(codes),
        gene=gene_of,
        term=term_of,
        evidence=code_of,
        synonyms={name: min(owners) for name, owners in named.items() if len(owners) == 1},
        taxon=taxa.most_common(1)[0][0].rpartition(":")[2],
    )


def read_gmt(label: str, lines: Iterable[str], edition: Edition) -> GeneSets:
    genes, members = _numbering(), array("q")
    names, descriptions, sizes = [], [], []
    for number, line in enumerate(lines, 1):
        if line.isspace() or line.startswith("#"):
            continue
        name, *rest = (cell.strip() for cell in line.split("\t"))
        if not name or not rest:
            raise InputError(
                f"Line {number:,} of {label} is no gene set: a name, a description and the genes, separated "
                "by tabs."
            )
        own = [genes[gene] for gene in dict.fromkeys(rest[1:]) if gene]
        members.extend(own)
        names.append(name)
        descriptions.append(rest[0])
        sizes.append(len(own))
        GENES.check(len(genes), label)
        MEMBERS.check(len(members), label)
        limits.ROWS.check(number, label)
    if not members:
        raise InputError(f"{label} holds no gene set.")
    return GeneSets(
        edition=edition,
        names=names,
        descriptions=descriptions,
        genes=list(genes),
        owner=np.repeat(np.arange(len(names)), sizes),
        member=np.array(members),
    )
