"""The settings of each kind of block. They are the analyses' own fields, so the two cannot drift apart."""

from typing import Any

from pydantic import Field, create_model

from outlive_workers.analyses.inputs import OutcomeParams
from outlive_workers.analyses.registry import ANALYSES
from outlive_workers.learners.registry import AnyLearner
from outlive_workers.learners.ridge import Ridge
from outlive_workers.options import Options
from outlive_workers.validation.folds import Validation


def _fields(analysis: str, *without: str) -> dict[str, Any]:
    """All but these, and those that a data source sets."""
    fields = ANALYSES[analysis].params.model_fields
    left_out = {*OutcomeParams.model_fields, *without}
    return {name: (field.annotation, field) for name, field in fields.items() if name not in left_out}


def _only(analysis: str, *names: str) -> dict[str, Any]:
    fields = _fields(analysis)
    return {name: fields[name] for name in names}


DataSource = OutcomeParams
Split = create_model(
    "Split",
    __base__=Options,
    test_share=(float, Field(0.3, gt=0, lt=1, title="Share to set aside for testing")),
    **_only("derive_cohort", "seed"),
)
LearningMachine = create_model(
    "LearningMachine",
    __base__=Options,
    learner=(AnyLearner, Field(Ridge(), title="Learner")),
    **_fields("signature", "learners", "validation", "horizon"),
)
CrossValidation = create_model(
    "CrossValidation", __base__=Validation, **_only("signature", "horizon", "seed")
)
SavedHypothesis = create_model("SavedHypothesis", __base__=Options, **_only("predict", "model"))
Predictor = create_model("Predictor", __base__=Options, **_fields("predict", "model"))
ExternalValidation = create_model(
    "ExternalValidation", __base__=Options, **_fields("external_validation", "model", "cohorts")
)
Vote = create_model("Vote", __base__=Options, **_fields("vote", "models"))
