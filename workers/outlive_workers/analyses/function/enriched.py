"""The tables, the plot and the words of an enrichment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from outlive_workers.arrays import Ints
from outlive_workers.figures.dot_chart import Dots, dot_chart
from outlive_workers.figures.marks import Axis, Figure
from outlive_workers.ontology.enrichment import Enrichment
from outlive_workers.ontology.library import Annotations, GeneSets
from outlive_workers.result import Highlight, Result, Table, TableColumn, column
from outlive_workers.wording import capitalised, counted, p_value

MOST_LISTS_DRAWN = 8
MOST_SETS_DRAWN = 18
MOST_ROWS = 50_000


@dataclass(frozen=True)
class Catalogue:
    noun: str
    file: Annotations | GeneSets
    names: Sequence[str]
    ids: Sequence[str]
    membership: csr_array  # the file's genes x sets


@dataclass(frozen=True)
class Tested:
    name: str
    given: int
    spellings: Mapping[int, str]  # the list's own name for each gene of the file
    found: Enrichment

    @property
    def title(self) -> str:
        """Some analyses name their lists by a key, such as "significant_positive"."""
        return (
            capitalised(self.name.replace("_", " "))
            if self.name.isidentifier() and self.name.islower()
            else self.name
        )

    def hits(self, most: int) -> Ints:
        """Positions among the tested sets: those that hold a listed gene, from the smallest p."""
        return np.flatnonzero(self.found.overlaps)[:most]


def _list_column(names: Sequence[str], tested: Sequence[Tested]) -> TableColumn:
    return column("list", "List", names, "text", labels={one.name: one.title for one in tested})


def _sets_table(tested: Sequence[Tested], catalogue: Catalogue) -> Table:
    most, rows = MOST_ROWS // len(tested), []
    for one in tested:
        found = one.found
        holders = catalogue.membership[found.listed].T.tocsr()
        spelt, expected = np.array([one.spellings[gene] for gene in found.listed], object), found.expected
        for k in one.hits(most).tolist():
            at = found.sets[k]
            genes = sorted(spelt[holders.indices[holders.indptr[at] : holders.indptr[at + 1]]])
            counts = (found.sizes[k], found.overlaps[k], expected[k], found.overlaps[k] / expected[k])
            rows.append(
                (one.name, catalogue.names[at], catalogue.ids[at], *counts, found.p[k], found.fdr[k], genes)
            )
    rows.sort(key=lambda row: (row[8], row[7]))
    lists, names, ids, sizes, overlaps, expected, fold, p, fdr, members = (
        list(zip(*rows, strict=True)) or [()] * 10
    )
    link = "https://amigo.geneontology.org/amigo/term/{}" if isinstance(catalogue.file, Annotations) else None
    columns = [
        _list_column(lists, tested),
        column("set", "Term" if link else "Set", names, "text"),
        column("p", "p", p, "p"),
        column("fdr", "FDR", fdr, "p"),
        column("id", "Id" if link else "Description", ids, "text", link=link),
        column("size", "Measured genes", sizes, "integer"),
        column("overlap", "In the list", overlaps, "integer"),
        column("expected", "Expected", expected),
        column("fold", "Fold", fold),
        column("genes", "Genes", members, "list"),
    ]
    caption = (
        "The most significant first. Those without a listed gene count towards the FDR, and are not shown."
    )
    if any(np.count_nonzero(one.found.overlaps) > most for one in tested):
        caption += f" Each list has its first {most:,}."
    return Table(
        title=f"{catalogue.noun.capitalize()}s", columns=columns, caption=caption, section="All sets"
    )


def _lists_table(tested: Sequence[Tested], catalogue: Catalogue, level: float) -> Table:
    leaders = [one.hits(1).tolist() for one in tested]
    pairs = list(zip(tested, leaders, strict=True))
    columns = [
        _list_column([one.name for one in tested], tested),
        column("genes", "Genes tested", [len(one.found.listed) for one in tested], "integer"),
        column("universe", "Out of", [one.found.universe for one in tested], "integer"),
        column("sets", "Sets tested", [len(one.found.sets) for one in tested], "integer"),
        column("enriched", "Enriched", [(one.found.fdr < level).sum() for one in tested], "integer"),
        column(
            "best",
            "Strongest",
            [catalogue.names[t.found.sets[k[0]]] if k else None for t, k in pairs],
            "text",
        ),
        column("fdr", "Its FDR", [t.found.fdr[k[0]] if k else None for t, k in pairs], "p"),
    ]
    return Table(title="Lists", columns=columns, caption=f"Enriched means an FDR below {100 * level:g}%.")


def _figure(tested: Sequence[Tested], catalogue: Catalogue, level: float) -> Figure | None:
    drawn = tested[:MOST_LISTS_DRAWN]
    fdrs = [dict(zip(one.found.sets.tolist(), one.found.fdr.tolist(), strict=True)) for one in drawn]
    # Enriched sets first; among those, and among the others, the lists take turns to name their best.
    offers = sorted(
        (one.found.fdr[k] >= level, place, int(one.found.sets[k]))
        for one in drawn
        for place, k in enumerate(one.hits(MOST_SETS_DRAWN))
    )
    sets = list(dict.fromkeys(at for *_, at in offers))[:MOST_SETS_DRAWN]
    if not sets:
        return None
    sets.sort(key=lambda at: min(fdr.get(at, 1) for fdr in fdrs))
    heights = np.abs(np.log10(np.maximum([[fdr.get(at, np.nan) for at in sets] for fdr in fdrs], 1e-300)))
    series = [Dots(one.title if len(tested) > 1 else "", k, heights[k]) for k, one in enumerate(drawn)]
    line = -float(np.log10(level))
    top = 1.06 * max(np.nanmax(heights), line)
    caption = (
        f"Each list's strongest. Right of the dashed line the false discovery rate is below {100 * level:g}%."
    )
    if len(tested) > len(drawn):
        caption += f" Only the first {len(drawn)} lists are drawn."
    x = Axis(label="−log10 FDR", limits=(-0.02 * top, top))
    names = [catalogue.names[at] for at in sets]
    return dot_chart(f"Leading {catalogue.noun}s", names, series, x, reference=line, caption=caption)


def enrichment_result(tested: Sequence[Tested], catalogue: Catalogue, level: float) -> Result:
    enriched = {at for one in tested for at in one.found.sets[one.found.fdr < level].tolist()}
    total = len({at for one in tested for at in one.found.sets.tolist()})
    best = min(
        (one for one in tested if len(one.found.sets)), key=lambda one: (one.found.fdr[0], one.found.p[0])
    )
    leader, rate = catalogue.names[best.found.sets[0]], f"{100 * level:g}%"
    where = f"in {'at least one of the ' + counted(len(tested), 'list') if len(tested) > 1 else 'the list'}"
    headline = (
        f"{len(enriched):,} of {counted(total, catalogue.noun)} {'is' if len(enriched) == 1 else 'are'} "
        f'enriched {where} at a false discovery rate of {rate}; the strongest is "{leader}".'
        if enriched
        else f"None of {counted(total, catalogue.noun)} is enriched at a false discovery rate of {rate}."
    )
    figure = _figure(tested, catalogue, level)
    return Result(
        headline=headline,
        highlights=[
            Highlight(
                label=f"Enriched at FDR < {rate}", value=f"{len(enriched):,}", detail=f"of {total:,} tested"
            ),
            Highlight(
                label="Smallest FDR",
                value=p_value(best.found.fdr[0]).removeprefix("p").lstrip(" ="),
                detail=leader,
            ),
        ],
        summary={"lists": len(tested), "tested": total, "enriched": len(enriched)},
        tables={
            "lists": _lists_table(tested, catalogue, level),
            "enrichment": _sets_table(tested, catalogue),
        },
        figures={"enrichment": figure} if figure else {},
    )
