"""The files of one request, each parsed at most once."""

from collections.abc import Callable, Sequence
from functools import cache

from outlive_workers.errors import InputError
from outlive_workers.readers.files import Contents, read_file
from outlive_workers.readers.records import Records, quoted, read_records
from outlive_workers.readers.request import TableFile
from outlive_workers.readers.table import Table
from outlive_workers.storage import Source
from outlive_workers.wording import listed


class Uploads:
    def __init__(self, source: Callable[[str], Source]) -> None:
        self.source = source
        self.contents: Callable[[str], Contents] = cache(lambda file_id: read_file(source(file_id)))
        self._records = cache(read_records)

    def records(self, table: Table, columns: Sequence[int], decimal: str | None) -> Records:
        return self._records(table, tuple(columns), decimal)

    def table(self, file: TableFile, *tests: Callable[[Table], bool]) -> Table:
        """The sheet that the request names, or else the only one that passes the tests, taken in turn."""
        contents, name = self.contents(file.file_id), self.source(file.file_id).name
        tables = contents.tables
        sheets = listed([quoted(table.sheet) for table in tables if table.sheet], 20)
        if file.sheet is not None:
            if file.sheet in contents.unread:
                raise contents.unread[file.sheet]
            tables = [table for table in tables if table.sheet == file.sheet]
            if not tables:
                raise InputError(f'"{name}" has no sheet "{file.sheet}". It has {sheets or "none"}.')
        for test in tests:
            if len(tables) > 1:
                tables = [table for table in tables if test(table)] or tables
        if len(tables) > 1:
            raise InputError(f'"{name}" holds several tables: {sheets}. Name one as "sheet".')
        return tables[0]
