"""The likeliest cohort request for some files."""

from outlive_workers.cohort.cohort import Organism
from outlive_workers.readers.guess.endpoints import guess_endpoints
from outlive_workers.readers.guess.interview import Interview
from outlive_workers.readers.guess.naming import cohort_name
from outlive_workers.readers.guess.roles import guess_roles
from outlive_workers.readers.records import Field
from outlive_workers.readers.request import CohortRequest, TableFile
from outlive_workers.readers.status import status_codes
from outlive_workers.readers.table import Table
from outlive_workers.readers.uploads import Uploads

# Levels whose order is not that of the alphabet.
_SCALES = (
    ("low", "medium", "intermediate", "mid", "high"),
    ("none", "mild", "moderate", "severe"),
    ("never", "former", "current"),
    ("small", "medium", "large"),
    ("well", "moderate", "poor"),
)
_ORGANISMS: dict[str, Organism] = {"Mus musculus": "mouse", "Rattus norvegicus": "rat"}


def guess_request(uploads: Uploads, files: dict[Table, TableFile], interview: Interview) -> CohortRequest:
    roles = guess_roles(uploads, files, interview)
    ids = {file.id_column for file in (roles.request.clinical, *roles.request.more_clinical) if file}
    fields: dict[str, Field] = {}
    for records in roles.records:
        fields |= {name: f for name, f in records.fields.items() if name not in fields and name not in ids}
    endpoints = guess_endpoints(list(fields.values()), interview)
    unknown = {
        endpoint.event: [code.text for code in status_codes(fields[endpoint.event]) if code.unknown]
        for endpoint in endpoints
        if endpoint.event
    }
    species = fields["organism_ch1"].sample[:1] if "organism_ch1" in fields else []
    tables = (roles.request.clinical, *roles.request.more_clinical, roles.request.expression)
    return CohortRequest.model_validate(
        {
            **dict(roles.request),
            "name": cohort_name([uploads.source(file.file_id).name for file in tables if file]),
            "endpoints": endpoints,
            "factors": {name: levels for name, f in fields.items() if (levels := _scale(f))},
            "missing_values": {name: codes for name, codes in unknown.items() if codes},
            "organism": _ORGANISMS.get("".join(species), "human"),
        }
    )


def _scale(field: Field) -> list[str]:
    if field.labels or not 1 < field.distinct <= max(map(len, _SCALES)):
        return []
    found = {text.lower(): text for text in field.counts}
    scale = next((scale for scale in _SCALES if found.keys() <= set(scale)), ())
    return [found[level] for level in scale if level in found]
