"""A whole result as one zip."""

import io
import zipfile
from collections.abc import Iterator, Mapping

from pydantic_core import to_json

from outlive_workers.exports.cells import file_name
from outlive_workers.exports.tables import gene_lists_text, heading, table_csv
from outlive_workers.figures.style import FileFormat
from outlive_workers.result import Result


def archive(result: Result, pictures: Mapping[tuple[str, FileFormat], bytes]) -> bytes:
    """`pictures` holds each figure's file, by the figure's name and the format."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as folder:
        folder.writestr("README.txt", "\n\n".join(filter(None, _guide(result))) + "\n")
        for name, value in (("summary", result.summary), ("provenance", result.provenance)):
            folder.writestr(f"{name}.json", to_json(value, indent=2, inf_nan_mode="null"))
        for name, table in result.tables.items():
            folder.writestr(f"tables/{file_name(name, 'csv')}", table_csv(table))
        for (name, format), content in pictures.items():
            folder.writestr(f"figures/{file_name(name, format)}", content)
        taken = set[str]()
        for name, genes in result.gene_lists.items():
            # Lists are named freely, so two can share a file name.
            path = file_name(name, "txt")
            path = f"{len(taken) + 1}_{path}" if path.casefold() in taken else path
            taken.add(path.casefold())
            folder.writestr(f"gene_lists/{path}", gene_lists_text({name: genes}))
    return stream.getvalue()


def _guide(result: Result) -> Iterator[str]:
    yield result.headline
    yield from (f"{note.level.capitalize()}: {note.text}" for note in result.notes)
    yield result.methods
    yield "\n".join(f"{k}. {reference}" for k, reference in enumerate(result.references, 1))
    for name, figure in result.figures.items():
        yield f"figures/{name}: {figure.title}. {figure.caption}".strip()
    for name, table in result.tables.items():
        columns = "".join(f"\n    {heading(column)}: {column.label}" for column in table.columns)
        yield f"tables/{name}: {table.title}. {table.caption}".strip() + columns
