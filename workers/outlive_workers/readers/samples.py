"""TCGA and cBioPortal tables have a row per sample, and a patient must count once."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.readers.ids import Barcode, match
from outlive_workers.readers.records import Records
from outlive_workers.result import info
from outlive_workers.wording import counted, listed

# A sample's name, its patient, and its rank among that patient's: None for normal tissue.
_Sample = tuple[str, str, int | None]


def _samples(records: Records) -> list[_Sample] | None:
    for field in records.fields.values():
        first = Barcode.parse(field.cells[0])
        if first and first.kind is not None:
            codes = [(name, code) for name in field.cells if (code := Barcode.parse(name))]
            if len(codes) == len(records):
                return [(name, code.patient, None if code.normal else code.kind or 0) for name, code in codes]
    # As in a study's own files, or as the portal's download heads them.
    portal = "Study ID" in records.fields
    headings = (
        ("Sample ID", "Patient ID", "Sample Type") if portal else ("SAMPLE_ID", "PATIENT_ID", "SAMPLE_TYPE")
    )
    sample, patient, sample_type = map(records.fields.get, headings)
    if not sample or not patient or sample.cells.has_nulls() or patient.cells.has_nulls():
        return None
    names, patients = sample.cells, patient.cells
    kinds = sample_type.cells if sample_type else [None] * len(records)
    lower = [(kind or "").lower() for kind in kinds]
    ranks = [None if "normal" in kind else int("primary" not in kind) for kind in lower]
    return list(zip(names, patients, ranks, strict=True))


def one_row_per_case(records: Records) -> Records:
    """The GDC's clinical table repeats a patient for each treatment and diagnosis."""
    case = next((f for name, f in records.fields.items() if name in ("case_id", "cases.case_id")), None)
    if (
        not case
        or case.distinct == len(records)
        or not any("submitter_id" in name for name in records.fields)
    ):
        return records
    return records.merged(case.name)


def one_sample_per_patient(records: Records, measured: Sequence[str]) -> Records:
    """A tumour that is in the matrix wins, then a primary one, then the first by name."""
    samples = _samples(records)
    if samples is None:
        return records
    unmeasured = match([name for name, _, _ in samples], list(dict.fromkeys(measured))) < 0
    best: dict[str, tuple[bool, int, str]] = {}
    for (name, patient, rank), absent in zip(samples, unmeasured.tolist(), strict=True):
        if rank is not None:
            best[patient] = min(best.get(patient, (absent, rank, name)), (absent, rank, name))
    kept = np.array([patient in best and best[patient][2] == name for name, patient, _ in samples])
    if kept.all() or not kept.any():
        return records
    left_out = [name for (name, _, _), keep in zip(samples, kept, strict=True) if not keep]
    return records.take(kept).noting(
        info(
            f"One tumour sample per patient was kept from {records.label}. Left out as normal tissue or a "
            f"further sample: {counted(len(left_out), 'row')}, {listed(left_out, 20)}."
        )
    )
