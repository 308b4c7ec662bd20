"""How a cohort is made from files. Whatever is left out is worked out from the files themselves."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from outlive_workers.cohort.cohort import Organism, TimeUnit
from outlive_workers.cohort.steps.apply import Steps
from outlive_workers.options import ColumnName, FileId, Level, Options

MOST_FILES = 50

DateOrder = Literal["day_first", "month_first"]
Orientation = Literal["genes_in_rows", "genes_in_columns"]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Codes = Annotated[list[Level], Field(max_length=1000)]


class TableFile(Options):
    file_id: FileId = Field(title="File")
    sheet: str | None = Field(
        None, title="Sheet", description="The sheet of a workbook, or the file within a zip archive."
    )
    decimal: Literal[".", ","] | None = Field(
        None, title="Decimal mark", description="Needed only where a number such as 1,234 reads both ways."
    )


class ClinicalFile(TableFile):
    id_column: ColumnName | None = Field(
        None, title="Id column", description="Names each patient, and joins this table to the others."
    )


class ExpressionFile(TableFile):
    orientation: Orientation | None = Field(
        None, title="Orientation", description="By default, the side that holds the patients' ids decides."
    )
    sample_column: ColumnName | None = Field(
        None,
        title="Column of sample names",
        description="The clinical column that names the matrix's samples, if the id column does not.",
    )
    first_gene: ColumnName | None = Field(
        None, title="First gene", description="Where the genes begin, if they are in the clinical table."
    )
    last_gene: ColumnName | None = Field(
        None, title="Last gene", description="Where they end; by default at the table's last column."
    )
    platform: TableFile | None = Field(
        None, title="Platform file", description="A table that gives each probe's gene symbol."
    )
    infinite_as_missing: bool = Field(False, title="Treat infinite values as missing")
    text_as_missing: bool = Field(False, title="Treat text among the values as missing")


class EndpointRequest(Options):
    """A time and a status; or dates, counted from `origin`; or the earliest event of other endpoints."""

    name: Name = Field("os", title="Name")
    time: ColumnName | None = Field(None, title="Time or date of the event")
    event: ColumnName | None = Field(
        None, title="Status", description="Without it, the event happened wherever its time is filled in."
    )
    event_values: Codes = Field([], title="Codes of the event")
    censored_values: Codes = Field(
        [], title="Codes of censoring", description="An empty code makes the empty cells censored."
    )
    competing_values: Codes = Field([], title="Codes of competing events")
    last_contact: ColumnName | None = Field(
        None,
        title="Time or date of last contact",
        description="For patients without the event, where it has a column of its own.",
    )
    origin: ColumnName | None = Field(
        None, title="Start date", description="The date from which time is counted, if the times are dates."
    )
    start: ColumnName | None = Field(
        None, title="Entry time", description="For delayed entry and (start, stop] rows; ids may then repeat."
    )
    earliest_of: list[Name] = Field(
        [],
        max_length=20,
        title="Earliest event of",
        description="Endpoints named above, such as progression and death, instead of a time and a status.",
    )
    competing_endpoints: list[Name] = Field(
        [],
        max_length=20,
        title="Competing endpoints",
        description="Endpoints named above whose event, if it comes first, rules this one out.",
    )
    unit: TimeUnit | None = Field(None, title="Time unit", description="Dates give days by default.")
    censor_after: float | None = Field(None, gt=0, title="Censor after", description="In the time unit.")
    censor_date: datetime.date | None = Field(None, title="Censor at date", description="Needs a start date.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.time is None) == (not self.earliest_of):
            raise ValueError('an endpoint needs either "time" or "earliest_of"')
        if self.time is not None and self.event is None and self.last_contact is None:
            raise ValueError('an endpoint needs "event", its status column, or else "last_contact"')
        if self.event is not None and not self.event_values:
            raise ValueError(f'"event_values" must say which codes of "{self.event}" are the event')
        if self.event is None and (self.event_values or self.censored_values or self.competing_values):
            raise ValueError('codes need "event", the status column that holds them')
        if self.earliest_of and (self.event or self.last_contact or self.origin or self.start):
            raise ValueError('an endpoint with "earliest_of" takes its columns from the endpoints it names')
        if self.censor_date is not None and self.origin is None:
            raise ValueError('"censor_date" needs "origin", the column of start dates')
        return self


class CohortRequest(Options):
    name: Name = Field("Cohort", title="Name")
    clinical: ClinicalFile | None = Field(
        None, title="Clinical table", description="Without it, the matrix's samples are the patients."
    )
    more_clinical: list[ClinicalFile] = Field(
        [], max_length=MOST_FILES, title="Further clinical tables", description="Joined to the first by id."
    )
    dictionary: TableFile | None = Field(None, title="REDCap data dictionary")
    expression: ExpressionFile | None = Field(None, title="Expression matrix")
    endpoints: list[EndpointRequest] = Field([], max_length=50, title="Endpoints")
    factors: dict[str, Codes] = Field(
        {},
        title="Categorical columns",
        description="Each with its levels in order, the reference first. An empty list sorts them.",
    )
    numbers: list[ColumnName] = Field(
        [], title="Numeric columns", description="Text in these columns counts as missing, and is reported."
    )
    missing_values: dict[str, Codes] = Field(
        {}, title="Further codes of a missing value", description="By column, such as -99 for an age."
    )
    date_order: DateOrder | None = Field(
        None, title="Order in dates", description="Needed only where 01/02/2020 reads both ways."
    )
    exclude_invalid: bool = Field(
        False,
        title="Exclude invalid rows",
        description="Rows with an impossible time leave the endpoint, and rows with no id the cohort.",
    )
    repeated_ids: Literal["refuse", "first", "exclude", "keep"] = Field(
        "refuse",
        title="Repeated ids",
        description="Keep each patient's first row, exclude those patients, or keep all their rows.",
    )
    all_samples: bool = Field(
        False,
        title="Keep every sample",
        description="TCGA and cBioPortal tables otherwise keep one tumour sample per patient.",
    )
    steps: Steps = Field([], title="Steps", description="Applied after reading, such as a logarithm.")
    organism: Organism = Field("human", title="Organism")
    sampled_by_outcome: bool = Field(
        False,
        title="Patients were picked by outcome",
        description="As in a case-control study, where absolute survival describes no population.",
    )

    def files(self) -> list[TableFile]:
        platform = self.expression.platform if self.expression else None
        named = (self.clinical, *self.more_clinical, self.dictionary, self.expression, platform)
        return [file for file in named if file]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.clinical is None and (self.expression is None or self.more_clinical or self.endpoints):
            raise ValueError('"clinical" is needed, except for a matrix alone')
        names = [endpoint.name for endpoint in self.endpoints]
        if len(set(names)) < len(names):
            raise ValueError("two endpoints have the same name")
        return self
