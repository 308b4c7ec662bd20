"""A p-value for a signature, from repeating its whole nested validation on shuffled data."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import OutcomeParams
from outlive_workers.analyses.modelling import words
from outlive_workers.analyses.modelling.null import NullValidation, for_null, mean_c, null_parts, rank_p
from outlive_workers.analyses.modelling.saving import plan_study
from outlive_workers.analyses.modelling.training import GeneLearner, Terms, describe_data, load_training
from outlive_workers.errors import InputError
from outlive_workers.learners.cox import Cox
from outlive_workers.learners.ridge import Ridge
from outlive_workers.options import Seed
from outlive_workers.result import Highlight, Result, info
from outlive_workers.stats.outcomes import Survival
from outlive_workers.validation.engine import Contender, run_study
from outlive_workers.validation.folds import Validation
from outlive_workers.validation.performance import Performance
from outlive_workers.wording import p_value

SIMON = (
    "Simon RM et al. (2011). Using cross-validation to evaluate predictive accuracy of survival risk "
    "classifiers based on high-dimensional data. Briefings in Bioinformatics 12:203-214."
)


class Params(OutcomeParams):
    learner: GeneLearner = Ridge()
    terms: Terms = Field([], description="With these, the test asks whether the genes add to them.")
    permutations: int = Field(
        99,
        ge=19,
        le=9999,
        title="Permutations",
        description="The smallest possible p-value is 1 over this number plus one.",
    )
    validation: NullValidation = Validation(folds=5)
    seed: Seed = 1


def run(params: Params, context: Context) -> Result:
    learner = params.learner
    selection, data = load_training(
        params, context, params.terms, [learner], params.validation, needs_genes=True
    )
    if selection.flow.patients < len(selection):
        raise InputError("Genes cannot be shuffled between patients who have several rows. Use a landmark.")
    contenders = [Contender(learner.name, learner.title, learner, final=False, permuted=True)]
    if data.terms and isinstance(data.outcome, Survival):
        contenders.append(Contender("clinical", "Clinical alone", Cox(), final=False))
    study = for_null(
        plan_study(selection, data, contenders, params.validation, params.seed), params.permutations
    )
    study = replace(study, permutations=params.permutations)
    assert study.folds is not None
    findings = run_study(study, context.map, "Validating on shuffled data")
    # The clinical model never sees the genes, so its C is the same in every permutation.
    c_index, *clinical = (mean_c(one) for one in findings)
    base = clinical[0] if clinical else 0.0
    observed, shuffled = c_index - base, findings[0].permuted - base
    p, reached = rank_p(observed, shuffled)
    label, form = ("Gain in out-of-fold C", "+z.3f") if clinical else ("Out-of-fold C", ".3f")
    table, figure = null_parts(observed, shuffled, label, "Permutation", "The real data")
    claim = "add to the clinical terms" if data.terms else "predict the outcome"
    shuffling = (
        "each gene's residuals on the clinical terms were shuffled between patients, while outcomes and "
        "clinical terms stayed together"
        if data.terms
        else "the expression profiles were shuffled between patients"
    )
    notes = [*selection.notes, *words.fold_notes([Performance(study, one) for one in findings])]
    if not reached:
        notes.append(
            info(f"This is the smallest p-value that {params.permutations:,} permutations can give.")
        )
    return Result(
        headline=(
            f"{'The genes' if p <= 0.05 else 'There is no clear evidence that the genes'} {claim} "
            f"({p_value(p)}): {reached:,} of {params.permutations:,} shuffles did as well as the real "
            f"{label[0].lower()}{label[1:]} of {observed:{form}}."
        ),
        highlights=[
            Highlight(
                label="Permutation p",
                value=p_value(p).removeprefix("p = "),
                detail=f"{params.permutations:,} permutations",
            ),
            Highlight(
                label=label, value=f"{observed:{form}}", detail=f"{np.mean(shuffled):{form}} when shuffled"
            ),
            selection.count_highlight(),
        ],
        summary={
            **selection.summary(),
            "p": p,
            "c_index": c_index,
            "clinical_c_index": clinical[0] if clinical else None,
            "observed": observed,
            "permutations": params.permutations,
        },
        tables={"permutations": table},
        figures={"permutations": figure},
        notes=notes,
        methods=(
            f"{describe_data(selection, data)}{learner.methods()} The statistic was the mean of Harrell's C "
            "over the folds of "
            f"{study.folds.wording}{', less that of a Cox model of the clinical terms' * bool(clinical)}. "
            f"The whole nested validation was repeated {params.permutations:,} times after {shuffling} (seed "
            f"{params.seed}), and p = (1 + the number at or above the observed) / (1 + "
            f"{params.permutations:,})."
        ),
        references=[*learner.references, words.HARRELL, SIMON],
    )


PERMUTATION_TEST = Analysis(
    name="permutation_test",
    title="Permutation test",
    description="Get a valid p-value for a signature, by repeating its whole validation on shuffled data.",
    question="Which genes predict the outcome?",
    params=Params,
    run=run,
    method="validation",
    rank=40,
)
