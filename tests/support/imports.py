"""Proposes and imports cohorts from files, without the service."""

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.import_cohort import IMPORT_COHORT
from outlive_workers.analyses.propose_cohort import PROPOSE_COHORT
from outlive_workers.readers.proposal import Proposal, ProposalRequest
from tests.support.analyses import as_source, run
from tests.support.paths import DATA

SHAPES = DATA / "inputs" / "shapes"
REFUSE = DATA / "inputs" / "refuse"
OS = {"name": "os", "time": "time", "event": "event", "event_values": [1]}


def named(files):
    """From Paths, or from names with their text or bytes. Each file's id is its name."""
    if not isinstance(files, dict):
        return {path.name: path for path in files}
    return {name: item.encode() if isinstance(item, str) else item for name, item in files.items()}


def propose(files, answers=None, **more):
    items = named(files)
    context = Context({name: as_source(item, name) for name, item in items.items()})
    result = PROPOSE_COHORT.run(ProposalRequest(file_ids=list(items), answers=answers or {}, **more), context)
    return Proposal.model_validate(result.summary)


def import_files(files, **request):
    return run(IMPORT_COHORT, items=named(files), **request).artifacts[0].cohort


def import_proposed(files, answers=None):
    proposal = propose(files, answers)
    assert proposal.problem is None
    assert proposal.cohort is not None, proposal.questions
    return import_files(files, **proposal.cohort.model_dump(mode="json"))


def import_table(content, *endpoints, id_column="id", **more):
    """One clinical table, by a request written by hand."""
    clinical = {"file_id": "a.csv", "id_column": id_column}
    return import_files({"a.csv": content}, clinical=clinical, endpoints=list(endpoints), **more)


def notes(cohort):
    return " ".join(note.text for note in cohort.notes)


def cells(cohort, name):
    """A column's values: numbers, or the names of levels; None where missing."""
    column = cohort.columns[name]
    spell = column.spell if column.levels else float
    return [None if missing else spell(v) for v, missing in zip(column.values, column.missing, strict=True)]
