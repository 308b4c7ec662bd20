"""The report, from its title to its references."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, islice

from outlive_workers.exports.report import checklists
from outlive_workers.exports.report.blocks import Block, Grid, Heading, Items, Paragraph, Picture
from outlive_workers.exports.report.chapters import Chapter
from outlive_workers.exports.report.grids import grids
from outlive_workers.figures.marks import Figure
from outlive_workers.result import Table
from outlive_workers.wording import counted, listed


def warnings(chapters: Sequence[Chapter]) -> dict[str, list[str]]:
    """Each warning once, with the results that carry it."""
    found: dict[str, list[str]] = {}
    for chapter in chapters:
        for note in dict.fromkeys(chapter.result.notes):
            if note.level == "warning":
                found.setdefault(note.text, []).append(chapter.name)
    return found


def compose(
    title: str,
    chapters: Sequence[Chapter],
    tables: Mapping[str, Table],
    pngs: Sequence[bytes],
    most_rows: int,
) -> Iterator[Block]:
    """`tables` are the report's own, and `pngs` the chapters' figures in order."""
    table_numbers, figure_numbers, pictures = count(1), count(1), iter(pngs)

    def numbered(table: Table, most: int | None = None) -> Iterator[Grid]:
        return grids(table, f"Table {next(table_numbers)}.", most or len(table))

    versions = sorted({str(chapter.result.provenance.get("version", "")) for chapter in chapters})
    yield Heading(title, 0)
    yield Heading("Findings", 1)
    yield from (Paragraph(chapter.result.headline, f"{chapter.name}.") for chapter in chapters)
    if cautions := warnings(chapters):
        yield Heading("Warnings", 1)
        yield from (Paragraph(text, f"{listed(names)}.", "warning") for text, names in cautions.items())
    if "flow" in tables:
        yield Heading("Flow of patients", 1)
        yield from numbered(tables["flow"])
    if "models_tried" in tables:
        yield Heading("Models tried", 1)
        yield from numbered(tables["models_tried"])

    yield Heading("Methods", 1)
    yield from (Paragraph(c.result.methods, f"{c.name}.") for c in chapters if c.result.methods)
    yield Paragraph(f"All analyses were made with Outlive {listed(versions)}.")

    yield Heading("Results", 1)
    for chapter in chapters:
        result = chapter.result
        yield Heading(chapter.name, 2)
        yield Paragraph(result.headline)
        if result.highlights:
            yield Items(
                [f"{h.label}: {h.value}" + f" ({h.detail})" * bool(h.detail) for h in result.highlights]
            )
        for note in dict.fromkeys(result.notes):
            is_warning = note.level == "warning"
            yield Paragraph(
                note.text, "Warning." if is_warning else "Note.", "warning" if is_warning else "small"
            )
        drawn = list(zip(chapter.figures.values(), islice(pictures, len(chapter.figures)), strict=True))
        parts: list[Figure | Table] = [*chapter.figures.values(), *chapter.tables.values()]
        for section in dict.fromkeys(["", *(part.section for part in parts)]):
            if section:
                yield Heading(section, 3)
            for figure, png in drawn:
                if figure.section == section:
                    caption = f"{figure.title.rstrip('.')}. {figure.caption}".strip()
                    yield Picture(f"Figure {next(figure_numbers)}.", caption, png)
            for table in chapter.tables.values():
                if table.section == section:
                    yield from numbered(table, most_rows)
        if rest := chapter.left_out:
            more = counted(len(rest), "more figure or table", "more figures and tables")
            yield Paragraph(f"The result's archive holds {more}: {listed(rest, 4)}.", tone="small")

    yield Heading("Reporting checklists", 1)
    yield Paragraph(
        "The shaded items need the author: no analysis can know them, or these results lack them."
    )
    for table in (tables["remark"], tables["tripod"]):
        open_items = frozenset(k for k, row in enumerate(table.rows()) if row["status"] != checklists.GIVEN)
        yield from (replace(grid, marked=open_items) for grid in numbered(table))

    yield Heading("References", 1)
    cited = [reference for chapter in chapters for reference in chapter.result.references]
    yield Items(list(dict.fromkeys([*cited, *checklists.REFERENCES])), numbered=True)
