"""A signature's rank among random gene sets of its size."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import OutcomeParams
from outlive_workers.analyses.modelling import applying, exclusions, words
from outlive_workers.analyses.modelling.aliases import AliasFile, load_aliases
from outlive_workers.analyses.modelling.null import NullValidation, for_null, mean_c, null_parts, rank_p
from outlive_workers.analyses.modelling.saving import plan_study
from outlive_workers.analyses.modelling.training import GeneLearner, Terms, default_learner, load_training
from outlive_workers.analyses.selection import Selection
from outlive_workers.arrays import Ints
from outlive_workers.errors import InputError
from outlive_workers.learners.data import Dataset
from outlive_workers.learners.ridge import Ridge
from outlive_workers.learners.saved import SavedModel, parse_model
from outlive_workers.options import ModelId, Seed
from outlive_workers.result import Highlight, Result, info, warning
from outlive_workers.seeds import derive_seed
from outlive_workers.validation.engine import Contender, Study, run_study
from outlive_workers.validation.folds import Validation
from outlive_workers.validation.matching import Aliases, column_moments, find_genes, match
from outlive_workers.validation.overlap import hash_predictors
from outlive_workers.validation.performance import Performance
from outlive_workers.validation.scored import score_rows
from outlive_workers.wording import counted, listed, p_value

MOST_GENES_DRAWN = 20_000_000
VENET = (
    "Venet D, Dumont JE, Detours V (2011). Most random gene expression signatures are significantly "
    "associated with breast cancer outcome. PLoS Computational Biology 7:e1002240."
)


class Params(OutcomeParams):
    model: ModelId | None = Field(
        None,
        title="Saved model",
        description=(
            "Its gene list is judged, in patients who are new to it. Without one, the learner's is. "
            'For a classifier, set "Outcome column" under More options.'
        ),
    )
    learner: GeneLearner = Field(
        Ridge(),
        description="Chooses the signature afresh within each fold.",
        json_schema_extra={"x-when": {"model": False}},
    )
    terms: Terms = []
    sets: int = Field(199, ge=19, le=9999, title="Random sets")
    validation: NullValidation = Validation(folds=5)
    aliases: AliasFile = Field(None, json_schema_extra={"x-when": {"model": True}})
    seed: Seed = 1


def run(params: Params, context: Context) -> Result:
    saved = None if params.model is None else context.load(params.model, parse_model)
    selection, data = load_training(params, context, params.terms, [], params.validation, needs_genes=True)
    fixed = None
    if saved:
        selection, data, fixed = _genes_of(saved, selection, data, load_aliases(params.aliases, context))
    chooser = Contender(params.learner.name, params.learner.title, params.learner, final=False)
    study = for_null(plan_study(selection, data, [chooser], params.validation, params.seed), params.sets)
    assert study.folds is not None
    notes = list(selection.notes)
    if fixed is None:
        (chosen,) = run_study(study, context.map, "Choosing the signature", (0.0, 0.1))
        signature = {
            split: fold.selected for split, fold in zip(study.folds.splits, chosen.held_out, strict=True)
        }
        notes += words.fold_notes([Performance(study, chosen)])
    else:
        signature = dict.fromkeys(study.folds.splits, fixed)
    sizes = sorted(len(genes) for genes in signature.values())
    refit = default_learner(data)
    gene_sets = [signature, *_random_sets(study, signature, params.sets)]
    contenders = [Contender("set", "Gene set", refit, genes=genes, final=False) for genes in gene_sets]
    findings = run_study(
        replace(study, contenders=contenders), context.map, "Fitting random sets", (0.1, 0.97)
    )
    observed, *others = (mean_c(one) for one in findings)
    random = np.array(others)
    p, reached = rank_p(observed, random)
    table, figure = null_parts(observed, random, "Out-of-fold C", "Random set", "The signature")
    size = counted(sizes[0], "gene") if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,} genes"
    subject = f'The genes of "{saved.name}"' if saved else f"The genes that {params.learner.title} chooses"
    origin = (
        f'The signature was the gene list of "{saved.name}", judged in patients who had not chosen it.'
        if saved
        else f"The signature was chosen within each training set. {params.learner.methods()}"
    )
    text = "Where many genes follow one process, such as proliferation, random sets predict well too."
    return Result(
        headline=(
            f"{subject} {'beat' if p <= 0.05 else 'do not clearly beat'} random genes ({p_value(p)}): "
            f"{reached:,} of {params.sets:,} random sets of {size} reached their out-of-fold C of "
            f"{observed:.3f}."
        ),
        highlights=[
            Highlight(label="Rank", value=f"{reached + 1:,}", detail=f"of {params.sets + 1:,}"),
            Highlight(label="The signature's C", value=f"{observed:.3f}", detail=size),
            Highlight(label="Median C of random sets", value=f"{np.median(random):.3f}"),
            selection.count_highlight(),
        ],
        summary={
            **selection.summary(),
            "p": p,
            "rank": reached + 1,
            "c_index": observed,
            "random_median": float(np.median(random)),
            "sets": params.sets,
            **({"model_id": params.model, "cohort_ids": [params.cohort]} if saved else {}),
        },
        tables={"random_sets": table},
        figures={"random_sets": figure},
        notes=[*notes, *[info(text)] * bool(np.median(random) > 0.55 and not data.terms)],
        methods=(
            f"{selection.methods}{origin} It and {params.sets:,} random sets of the same size ({size}) were "
            "each fitted anew by "
            f"{refit.title}{f', beside {listed(params.terms, 20)}' * bool(params.terms)}, and scored by the "
            f"mean of Harrell's C in the same {study.folds.wording} (seed {params.seed})."
        ),
        references=[*refit.references, words.HARRELL, VENET],
    )


def _genes_of(
    saved: SavedModel, selection: Selection, data: Dataset, aliases: Aliases
) -> tuple[Selection, Dataset, Ints]:
    """The rows that are new to the model, and where its listed genes stand in their matrix."""
    source = applying.prepare(saved, selection.source)
    hashes = hash_predictors(score_rows(saved, match(saved, source, aliases)).x)
    remedy = (
        "Leave the model out, so that its learner chooses genes within each fold, or choose another cohort."
    )
    selection = exclusions.new_patients(saved, replace(selection, source=source), hashes, remedy)
    data = selection.dataset(data.terms)
    names = [saved.model.predictors.genes[j] for j in saved.selected.tolist()]
    positions = find_genes(names, data.gene_names, aliases).positions
    if not (positions >= 0).any():
        raise InputError(
            f'"{source.name}" has none of the {counted(len(names), "gene")} on the model\'s list.'
        )
    if absent := [name for name, position in zip(names, positions, strict=True) if position < 0]:
        text = (
            f"{len(absent):,} of the signature's {len(names):,} genes were not found: {listed(absent, 10)}."
        )
        selection = replace(selection, notes=[*selection.notes, warning(text)])
    return selection, data, np.unique(positions[positions >= 0])


def _random_sets(
    study: Study, signature: dict[tuple[int, int], Ints], count: int
) -> list[dict[tuple[int, int], Ints]]:
    """Each set is one draw among the genes that vary, cut in every fold to the signature's size there."""
    pool = np.flatnonzero(column_moments(study.data.genes)[1] > 1e-12)
    largest = max(len(genes) for genes in signature.values())
    if not largest:
        raise InputError("The learner chose no gene in any fold, so there is no signature to rank.")
    if largest >= len(pool):
        raise InputError(
            f"The signature has {largest:,} genes and only {len(pool):,} vary, so no other set exists."
        )
    if largest * len(signature) * count > MOST_GENES_DRAWN:
        raise InputError(f"{count:,} random sets of {largest:,} genes are too many. Ask for fewer sets.")
    rng = np.random.default_rng(derive_seed(study.seed, 3))
    draws = [rng.choice(pool, largest, replace=False) for _ in range(count)]
    return [{split: draw[: len(genes)] for split, genes in signature.items()} for draw in draws]


RANDOM_GENE_SETS = Analysis(
    name="random_gene_sets",
    title="Random gene sets",
    description="Learn whether a signature beats random genes, fitted and scored in the same way.",
    question="Which genes predict the outcome?",
    params=Params,
    run=run,
    method="validation",
    rank=45,
)
