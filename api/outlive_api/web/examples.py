"""Request bodies for the OpenAPI document, by operation and title."""

from typing import Any

_COHORT = "COHORT_ID"
_CURVES = {"analysis": "kaplan_meier", "params": {"cohort": _COHORT, "group": "arm"}}

EXAMPLES: dict[str, dict[str, dict[str, Any]]] = {
    "propose_cohort": {"A clinical table and a matrix": {"file_ids": ["FILE_ID", "OTHER_FILE_ID"]}},
    "create_cohort": {
        "A clinical table and a matrix": {
            "name": "Trial A",
            "clinical": {"file_id": "FILE_ID", "id_column": "patient_id"},
            "expression": {"file_id": "OTHER_FILE_ID"},
            "endpoints": [
                {"name": "os", "time": "os_days", "event": "status", "event_values": [2], "unit": "days"}
            ],
            "factors": {"stage": ["I", "II", "III"]},
        }
    },
    "submit_task": {
        "Kaplan-Meier curves": _CURVES,
        "Cox regression": {"analysis": "cox", "params": {"cohort": _COHORT, "terms": ["age", "stage"]}},
        "A gene signature": {"analysis": "signature", "params": {"cohort": _COHORT}},
        "Two learners compared": {
            "analysis": "signature",
            "params": {
                "cohort": _COHORT,
                "learners": [{"name": "ridge"}, {"name": "boosting", "steps": 100}],
                "validation": {"folds": 5, "repeats": 3},
            },
        },
        "A model in another cohort": {
            "analysis": "external_validation",
            "params": {"model": "MODEL_ID", "cohorts": [_COHORT]},
        },
        "A report": {"analysis": "report", "params": {"tasks": ["TASK_ID"]}},
    },
    "submit_view": {"Kaplan-Meier curves": _CURVES},
    "style_figure": {"For print": {"x_label": "Days since surgery", "black_and_white": True, "width": 3.5}},
    "enter_published_signature": {
        "Two genes": {
            "name": "Proliferation",
            "genes": [{"gene": "MKI67", "weight": 0.4}, {"gene": "ESR1", "weight": -0.2}],
        }
    },
    "score_patients": {
        "One patient": {
            "samples": [{"id": "new", "values": {"age": 61, "stage": "II"}}],
            "times": [1, 5],
            "time_unit": "years",
        }
    },
}
