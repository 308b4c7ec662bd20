"""What Outlive makes of some files before it imports them: the reading, the questions and the counts."""

from typing import Literal

from pydantic import Field

from outlive_workers.arrays import Plain
from outlive_workers.cohort.cohort import TimeUnit
from outlive_workers.options import FileId, Options
from outlive_workers.readers.request import MOST_FILES, CohortRequest
from outlive_workers.result import Note

Role = Literal["clinical", "expression", "clinical_and_expression", "platform", "dictionary", "unused"]


class ProposalRequest(Options):
    file_ids: list[FileId] = Field(min_length=1, max_length=MOST_FILES, title="Files")
    answers: dict[str, str] = Field({}, title="Answers", description="A choice for each question, by its id.")
    cohort: CohortRequest | None = Field(
        None, title="Edited request", description="Checked and counted in place of Outlive's own reading."
    )


class Question(Plain):
    id: str
    text: str
    choices: list[str]
    # The choice that the proposal follows: the user's, or the likeliest. Null where none is likelier.
    answer: str | None = None
    # Whether the import has to wait for an answer.
    required: bool = False


class FilePreview(Plain):
    """A file, a sheet of a workbook, or a file within an archive."""

    file_id: str
    name: str
    sheet: str | None
    role: Role
    format: str  # in words, such as "Text, separated by tabs"
    n_columns: int
    # The top left corner, as the file wrote it.
    header: list[str]
    rows: list[list[str | None]]


class ColumnPreview(Plain):
    name: str
    type: Literal["number", "category", "date"]
    missing: int
    distinct: int
    # All distinct values with their counts where they are few; otherwise some examples and no counts.
    values: list[str]
    counts: list[int] | None


class EndpointCounts(Plain):
    name: str
    unit: TimeUnit | None
    events: int
    competing: int
    censored: int
    missing: int


class Counts(Plain):
    rows: int
    patients: int
    endpoints: list[EndpointCounts]
    # Null without a matrix, and where a large one has not been read far enough to tell.
    genes: int | None = None
    samples: int | None = None
    matched: int | None = None


class Proposal(Plain):
    # The body of the import. Null while a required question is open.
    cohort: CohortRequest | None
    questions: list[Question]
    # The reading so far, to edit; the same as `cohort` unless that is null.
    draft: CohortRequest | None = None
    files: list[FilePreview] = []
    columns: list[ColumnPreview] = []
    counts: Counts | None = None
    notes: list[Note] = []
    # Why the import would fail as it stands.
    problem: str | None = None
