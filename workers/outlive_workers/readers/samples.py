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
    if not {"PATIENT_ID", "SAMPLE_ID"} <= records.fields.keys():
        return None
    names, patients = (records.fields[name].cells for name in ("SAMPLE_ID", "PATIENT_ID"))
    if names.has_nulls() or patients.has_nulls():
        return None
    kinds = records.fields["SAMPLE_TYPE"].cells if "SAMPLE_TYPE" in records.fields else [None] * len(records)
    lower = [(kind or "").lower() for kind in kinds]
    ranks = [None if "normal" in kind else int("primary" not in kind) for kind in lower]
    return list(zip(names, patients, ranks, strict=True))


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
