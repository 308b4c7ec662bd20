"""A fault or an ambiguity that the user can settle: an import stops at it, and a proposal asks."""

from collections.abc import Mapping
from typing import Any

from outlive_workers.errors import InputError
from outlive_workers.readers.table import Table

# Settings of the request, by field name.
Change = Mapping[str, Any]


class Doubt(InputError):
    """Each choice changes the request or, with `table`, that file's part of it. None changes nothing."""

    def __init__(
        self,
        topic: str,
        text: str,
        remedy: str,
        choices: Mapping[str, Change | None],
        table: Table | None = None,
    ) -> None:
        super().__init__(f"{text} {remedy}")
        self.topic, self.text, self.choices, self.table = topic, text, choices, table

    def __reduce__(self) -> tuple[type[InputError], tuple[str]]:
        # Only the sentence can leave the process: a table holds open files.
        return InputError, (str(self),)


CORRECT_THE_FILE: Mapping[str, None] = {"I will correct the file": None}
