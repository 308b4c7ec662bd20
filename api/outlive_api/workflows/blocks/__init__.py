"""Every kind of block, in the order of the editor's menu."""

from outlive_api.workflows.blocks.applying import EXTERNAL_VALIDATION, PREDICTOR, SAVED_HYPOTHESIS, VOTE
from outlive_api.workflows.blocks.data import DATA_SOURCE, SPLIT
from outlive_api.workflows.blocks.training import CROSS_VALIDATION, LEARNING_MACHINE

_KINDS = (
    DATA_SOURCE,
    SPLIT,
    LEARNING_MACHINE,
    CROSS_VALIDATION,
    SAVED_HYPOTHESIS,
    PREDICTOR,
    EXTERNAL_VALIDATION,
    VOTE,
)
KINDS = {kind.name: kind for kind in _KINDS}
