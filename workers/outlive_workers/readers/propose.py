"""Guesses a request, then tries it as an import would, and asks about whatever stops it."""

from dataclasses import dataclass

from outlive_workers.cohort.cohort import Cohort, Expression
from outlive_workers.cohort.steps.apply import Step, apply_steps
from outlive_workers.cohort.steps.genes import PROBE, CollapseGenes
from outlive_workers.cohort.steps.suggest import suggest_steps
from outlive_workers.errors import InputError
from outlive_workers.readers import preview
from outlive_workers.readers.build import Reading, build_cohort, read_sources
from outlive_workers.readers.clinical import named_columns
from outlive_workers.readers.columns import describe_stray_text, has_stray_text
from outlive_workers.readers.doubt import Change, Doubt
from outlive_workers.readers.guess.interview import Interview
from outlive_workers.readers.guess.request import guess_request
from outlive_workers.readers.guess.roles import pass_over, readable_tables
from outlive_workers.readers.proposal import Counts, Proposal, ProposalRequest
from outlive_workers.readers.records import Records
from outlive_workers.readers.request import CohortRequest, TableFile
from outlive_workers.readers.table import Table
from outlive_workers.readers.uploads import Uploads
from outlive_workers.result import warning


@dataclass
class _Trial:
    """Keeps what was learnt before an error, so that the proposal can show it."""

    uploads: Uploads
    interview: Interview
    files: dict[Table, TableFile]
    guessed: bool
    request: CohortRequest | None = None
    records: Records | None = None
    cohort: Cohort | None = None
    counts: Counts | None = None

    def run(self, request: CohortRequest) -> None:
        self.request = request
        while True:
            try:
                return self._finish(self._read())
            except Doubt as doubt:
                topic = f"{doubt.topic}:{doubt.table.label}".replace('"', "") if doubt.table else doubt.topic
                change = self.interview.ask(topic, doubt.text, doubt.choices, required=True)
                changed = self._changed(change or {}, doubt.table)
                if changed == self.request:
                    raise
                self.request = changed

    def _changed(self, change: Change, table: Table | None = None) -> CohortRequest:
        request = self.request
        assert request is not None
        if table is None:
            return request.model_copy(update=change)
        # A preview reads a shortened copy of a large table.
        own = next(file for t, file in self.files.items() if (t.label, t.sheet) == (table.label, table.sheet))

        def updated[File: TableFile](file: File | None) -> File | None:
            if not file or file.file_id != own.file_id or file.sheet not in (None, own.sheet):
                return file
            return file.model_copy(update={k: v for k, v in change.items() if k in type(file).model_fields})

        return request.model_copy(
            update={
                "clinical": updated(request.clinical),
                "more_clinical": [updated(file) for file in request.more_clinical],
                "expression": updated(request.expression),
            }
        )

    def _read(self) -> Reading:
        assert self.request is not None
        sources = read_sources(self.uploads, self.request)
        self.records = sources.records
        if self.guessed and self.records:
            self.request = self._changed(
                {"numbers": self._numbers(self.records, named_columns(self.request))}
            )
        return build_cohort(self.uploads, self.request, sources, preview=True)

    def _numbers(self, records: Records, spoken_for: set[str]) -> list[str]:
        """The columns that are numbers despite some text."""
        choices = {"Numbers: the text counts as missing": True, "Categories": False}
        return [
            name
            for name, column in records.fields.items()
            if name not in spoken_for
            and has_stray_text(column)
            and self.interview.choose(
                f"type:{name}", f"{describe_stray_text(records, column)} What does it hold?", choices
            )
        ]

    def _finish(self, reading: Reading) -> None:
        request, cohort = self.request, reading.cohort
        assert request is not None
        if request.expression and cohort.expression:
            orientation = "genes_in_rows" if reading.genes_in_rows else "genes_in_columns"
            expression = request.expression.model_copy(update={"orientation": orientation})
            request = request.model_copy(update={"expression": expression})
            if not request.steps:
                request = request.model_copy(update={"steps": self._steps(cohort.expression)})
        self.request, self.cohort = request, cohort
        # Steps may name genes that a preview of a large matrix has not reached.
        prepared = apply_steps(cohort, request.steps) if reading.complete else cohort
        self.interview.notes += prepared.notes
        self.counts = preview.count(reading, prepared)

    def _steps(self, matrix: Expression) -> list[Step]:
        """Values and rows are changed only at the user's word."""
        steps: list[Step] = []
        if suggestion := suggest_steps(matrix):
            choices = {"Transform it": suggestion.steps, "Keep the values": []}
            chosen = self.interview.ask("transform", suggestion.text, choices)
            self.interview.notes += [warning(suggestion.text)] if chosen is None else []
            steps += chosen or []
        if PROBE in matrix.annotations and len(set(matrix.genes)) < len(matrix.genes):
            text = "Several probes measure the same gene. Keep only the one with the highest mean?"
            choices = {"Keep one probe per gene": [CollapseGenes()], "Keep every probe": []}
            steps += self.interview.ask("collapse", text, choices) or []
        return steps


def propose(uploads: Uploads, asked: ProposalRequest) -> Proposal:
    interview = Interview(asked.answers)
    file_ids = [*asked.file_ids, *(file.file_id for file in (asked.cohort.files() if asked.cohort else ()))]
    files, unread = readable_tables(uploads, file_ids)
    trial = _Trial(uploads, interview, files, guessed=asked.cohort is None)
    problem = None
    try:
        if asked.cohort is None:  # an edited request says itself which files count
            pass_over(unread, interview)
        trial.run(asked.cohort or guess_request(uploads, files, interview))
    except InputError as error:
        problem = error.text if isinstance(error, Doubt) else str(error)
    fields = trial.records.fields.values() if trial.records else ()
    return Proposal(
        cohort=None if interview.open else trial.request,
        questions=list(interview.questions.values()),
        draft=trial.request,
        files=preview.preview_files(uploads, file_ids, files, trial.request),
        columns=[preview.preview_column(column, trial.cohort) for column in fields],
        counts=trial.counts,
        notes=list(dict.fromkeys(interview.notes)),
        problem=problem,
    )
