"""What the analyses that train learners share: their parameters, and the way from those to data."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import EndpointParams, select_from
from outlive_workers.analyses.selection import Selection
from outlive_workers.cohort.coding import MOST_TERMS
from outlive_workers.cohort.steps.suggest import suggest_steps
from outlive_workers.errors import InputError
from outlive_workers.learners.base import Learner
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.registry import LEARNERS, AnyLearner
from outlive_workers.options import ADVANCED, VariableName
from outlive_workers.result import warning
from outlive_workers.stats.outcomes import Classes, Numbers, Survival
from outlive_workers.validation.engine import Contender
from outlive_workers.validation.folds import Validation
from outlive_workers.wording import counted, listed

FEWEST_PATIENTS = 6

_DEFAULTS = {Survival: "ridge", Numbers: "superpc", Classes: "svm"}

Terms = Annotated[
    list[VariableName],
    Field(
        max_length=MOST_TERMS,
        title="Clinical terms",
        description="Predictors beside the genes, such as age and stage. They are not shrunk.",
    ),
]


def _uses_genes(learner: Learner) -> Learner:
    if not learner.uses_genes:
        raise ValueError(f"{learner.title} uses no genes; choose a learner that does")
    return learner


GeneLearner = Annotated[AnyLearner, AfterValidator(_uses_genes), Field(title="Learner")]
Horizon = Annotated[
    float | None,
    Field(
        gt=0,
        title="Horizon",
        description="The time at which predictions are judged. By default a round time within the follow-up.",
        json_schema_extra=ADVANCED,
    ),
]


def load_training(
    params: EndpointParams,
    context: Context,
    terms: Sequence[str],
    learners: Sequence[Learner],
    validation: Validation | None,
    *,
    needs_genes: bool = False,
) -> tuple[Selection, Dataset]:
    """No learners stands for the default one."""
    cohort, terms = context.cohort(params.cohort), list(dict.fromkeys(terms))
    wanted = not learners or any(one.uses_genes for one in learners)
    genes = needs_genes or (wanted and cohort.expression is not None)
    selection = select_from(
        cohort, params, terms, also=validation.columns if validation else (), needs_genes=genes
    )
    if selection.flow.patients < FEWEST_PATIENTS:
        raise InputError(
            f"A model needs at least {FEWEST_PATIENTS} patients, and there are {selection.flow.patients}."
        )
    for name in terms:
        levels = selection.columns[name].factor()[1] if selection.columns[name].levels else ()
        if len(levels) > min(len(selection) // 2, MOST_TERMS):
            raise InputError(f'"{name}" has {len(levels):,} categories, too many for a term. Merge some.')
    if genes and not isinstance(selection.outcome, Classes):
        selection = warn_if_unlogged(selection)
    return selection, selection.dataset([(name,) for name in terms], genes)


def warn_if_unlogged(selection: Selection) -> Selection:
    """The import said so too, but a result is read, and reported, on its own."""
    suggestion = suggest_steps(selection.source.matrix())
    return replace(selection, notes=[*selection.notes, warning(suggestion.text)]) if suggestion else selection


def default_learner(data: Dataset) -> Learner:
    clinical = not data.gene_names and data.terms and isinstance(data.outcome, Survival)
    name = "cox" if clinical else _DEFAULTS[type(data.outcome)]
    return LEARNERS[name].model_validate({})


def name_contenders(learners: Sequence[Learner]) -> list[Contender]:
    """A learner that comes again, with other settings, is numbered."""
    seen: Counter[str] = Counter()
    contenders = []
    for learner in learners:
        seen[learner.name] += 1
        nth = seen[learner.name]
        key, title = (
            (f"{learner.name}_{nth}", f"{learner.title} ({nth})")
            if nth > 1
            else (learner.name, learner.title)
        )
        contenders.append(Contender(key, title, learner))
    return contenders


def describe_data(selection: Selection, data: Dataset) -> str:
    """For a methods section."""
    events = "" if selection.flow.events is None else f" with {counted(selection.flow.events, 'event')}"
    predictors = [counted(len(data.gene_names), "gene")] * bool(data.gene_names)
    predictors += [":".join(term) for term in data.terms]
    return (
        f"{selection.methods}Models were fitted to {counted(selection.flow.patients, 'patient')}{events}, "
        f"from {listed(predictors, 20)}. "
    )
