"""Three real cohorts for the example project, copied from scikit-survival (GPL-3) and lifelines (MIT)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from outlive_workers.cohort.cohort import Cohort
from outlive_workers.readers.build import build_cohort, read_sources
from outlive_workers.readers.request import CohortRequest
from outlive_workers.readers.uploads import Uploads
from outlive_workers.result import info
from outlive_workers.storage import Source


@dataclass(frozen=True)
class _Example:
    name: str
    credit: str
    endpoint: str
    event: str
    # The file's columns and what they are called here: the time in days, the status, then the others.
    columns: Mapping[str, str]
    # By the file's column: each code's label, in the levels' order.
    levels: Mapping[str, Mapping[str, str | None]]

    def cohort(self, data: pl.DataFrame) -> Cohort:
        probes = [name for name in data.columns if name.endswith("_at")]
        table = data.with_columns(pl.col(name).replace_strict(of) for name, of in self.levels.items()).select(
            pl.format("P{}", pl.int_range(1, pl.len() + 1).cast(pl.String).str.zfill(3)).alias("Patient"),
            *(pl.col(name).alias(shown) for name, shown in self.columns.items()),
            *(pl.col(name).alias(name.removeprefix("X")) for name in probes),
        )
        time, status, *_ = self.columns.values()
        request: dict[str, Any] = {
            "name": self.name,
            "clinical": {"file_id": "data", "id_column": "Patient"},
            "expression": {"file_id": "data", "first_gene": probes[0].removeprefix("X")} if probes else None,
            "endpoints": [
                {
                    "name": self.endpoint,
                    "time": time,
                    "event": status,
                    "event_values": [self.event],
                    "unit": "days",
                }
            ],
            "factors": {
                self.columns[name]: list(filter(None, of.values())) for name, of in self.levels.items()
            },
        }
        content = table.write_csv().encode()
        uploads = Uploads(lambda _: Source(self.name, len(content), lambda: BytesIO(content)))
        params = CohortRequest.model_validate(request)
        cohort = build_cohort(uploads, params, read_sources(uploads, params), preview=False).cohort
        return replace(cohort, notes=(info(self.credit), *cohort.notes))


_TRANSBIG = _Example(
    "Breast cancer with genes (TRANSBIG)",
    "198 women with node-negative breast cancer, and the 76 probe sets of a published signature. "
    "Desmedt et al., Clin Cancer Res 13:3207 (2007), GEO series GSE7390, as bundled with scikit-survival.",
    "Metastasis-free survival",
    "Metastasis",
    {
        "t.tdm": "Days to metastasis",
        "e.tdm": "Distant metastasis",
        "age": "Age (years)",
        "size": "Tumour size (cm)",
        "grade": "Grade",
        "er": "Oestrogen receptor",
    },
    {
        "e.tdm": {"0": "Censored", "1": "Metastasis"},
        "grade": {
            "well differentiated": "Well differentiated",
            "intermediate": "Intermediate",
            "poorly differentiated": "Poorly differentiated",
            "unkown": None,  # so spelled in the file
        },
        "er": {"negative": "Negative", "positive": "Positive"},
    },
)
_GBSG2 = _Example(
    "Breast cancer trial (GBSG2)",
    "686 women with node-positive breast cancer, from the German Breast Cancer Study Group. "
    "Schumacher et al., J Clin Oncol 12:2086 (1994), as bundled with lifelines.",
    "Recurrence-free survival",
    "Recurrence or death",
    {
        "time": "Days of follow-up",
        "cens": "Status",
        "horTh": "Hormone therapy",
        "age": "Age (years)",
        "menostat": "Menopause",
        "tsize": "Tumour size (mm)",
        "tgrade": "Grade",
        "pnodes": "Positive nodes",
        "progrec": "Progesterone receptor (fmol)",
        "estrec": "Oestrogen receptor (fmol)",
    },
    {
        "cens": {"0": "Censored", "1": "Recurrence or death"},
        "horTh": {"no": "No", "yes": "Yes"},
        "menostat": {"Pre": "Premenopausal", "Post": "Postmenopausal"},
    },
)
_LUNG = _Example(
    "Lung cancer (NCCTG)",
    "228 patients with advanced lung cancer, from the North Central Cancer Treatment Group. Loprinzi et al., "
    "J Clin Oncol 12:601 (1994), as bundled with lifelines.",
    "Overall survival",
    "Dead",
    {
        "time": "Days of follow-up",
        "status": "Status",
        "sex": "Sex",
        "age": "Age (years)",
        "ph.ecog": "ECOG score",
        "ph.karno": "Karnofsky score, by physician",
        "pat.karno": "Karnofsky score, by patient",
        "meal.cal": "Calories at meals",
        "wt.loss": "Weight loss (pounds)",
    },
    {"status": {"0": "Alive", "1": "Dead"}, "sex": {"1": "Male", "2": "Female"}},
)


def example_cohorts() -> list[Cohort]:
    folder = Path(__file__).with_name("example_data")
    return [
        example.cohort(pl.read_csv(folder / f"{file}.csv", infer_schema=False))
        for file, example in (("transbig", _TRANSBIG), ("gbsg2", _GBSG2), ("lung", _LUNG))
    ]
