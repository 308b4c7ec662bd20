"""One signature per cohort, chosen so that they rank well and agree in function."""

from typing import Any

import numpy as np

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.function.inputs import WANG_PAPER, Shelf
from outlive_workers.analyses.function.sets import by_chance
from outlive_workers.analyses.synchronized import words
from outlive_workers.analyses.synchronized.cohorts import load_cohorts
from outlive_workers.analyses.synchronized.evaluation import check_evaluation, evaluate
from outlive_workers.analyses.synchronized.evaluation_parts import add_evaluation
from outlive_workers.analyses.synchronized.expected import expected_similarity
from outlive_workers.analyses.synchronized.models import save_models
from outlive_workers.analyses.synchronized.params import Params
from outlive_workers.analyses.synchronized.parts import Findings, make_parts
from outlive_workers.analyses.synchronized.study import Study, select_whole
from outlive_workers.ontology.climber import Goal
from outlive_workers.result import Result

SOURCE = "Amar D (2012). Synchronized feature selection for multiple data sets. Slides of a group meeting."


def _summary(findings: Findings) -> dict[str, Any]:
    found, solution = findings.found, findings.found.solution
    shuffled = [None] * 2 if findings.shuffled is None else findings.shuffled.mean(axis=1).tolist()
    proof = {"bound": solution.bound, "gap": solution.gap, "optimal": solution.optimal} if solution else {}
    return {
        "before": float(found.before.mean()),
        "after": float(found.after.mean()),
        "shuffled_before": shuffled[0],
        "shuffled_after": shuffled[1],
        "objective_before": found.objectives[0],
        "objective": found.objectives[1],
        "swaps": len(found.climbed.path) - 1,
        **proof,
        "expected": findings.study.goal.expected.tolist(),
        "flows": {one.member.name: one.selection.flow.model_dump() for one in findings.loaded},
    }


def _add_gene_lists(result: Result, findings: Findings) -> None:
    found = findings.found
    for d, member in enumerate(findings.study.members):
        for kind, ranks in (("synchronized", found.signatures[d]), ("top genes", found.top[d])):
            result.gene_lists[f"{member.name}, {kind}"] = findings.genes(d, ranks)
            result.gene_universes[f"{member.name}, {kind}"] = list(member.data.gene_names)


def run(params: Params, context: Context) -> Result:
    shelf = Shelf(context)
    context.progress(0, "Reading the annotations")
    measure, annotations = shelf.measure(params.ontology, params.annotations, params.aspect, params)
    loaded = load_cohorts(params, annotations, measure.usable, context)
    members = [one.member for one in loaded]
    if params.evaluation:
        check_evaluation(members, params.evaluation)
    drawn, selected = (0.01, 0.03) if params.evaluation else (0.4, 0.97)

    pools = [np.unique(member.genes) for member in members]
    chance = by_chance(measure, pools, params.size, params.set_similarity, params.seed, context, (0, drawn))
    expected, expected_methods, expected_notes = expected_similarity(
        params, chance.at_largest, measure, annotations, shelf, context
    )
    goal = Goal(params.size, params.candidates, params.rank_weight, params.set_similarity, expected)
    time_limit = params.time_limit if params.method == "exact" else None
    study = Study(members, measure, goal, params.class_score, params.restarts, params.seed, time_limit)
    units = range(1 + params.shuffles)
    found, *shuffles = context.map(select_whole, study, units, "Selecting the genes", (drawn, selected))

    findings = Findings(study, loaded, found, shuffles, chance)
    tables, figures = make_parts(findings, words.ranking_words(findings, params)[0])
    own_notes = [note for one in loaded for note in one.notes]
    result = Result(
        headline=words.headline(findings),
        highlights=words.highlights(findings),
        summary=_summary(findings),
        tables=tables,
        figures=figures,
        notes=[*words.notes(findings, params), *own_notes, *expected_notes, *shelf.notes],
        methods=words.methods(findings, params, expected_methods),
        references=[SOURCE, WANG_PAPER],
        provenance=shelf.provenance(),
    )
    _add_gene_lists(result, findings)
    if params.evaluation:
        evaluated = evaluate(study, params.evaluation, context, (selected, 0.97))
        add_evaluation(result, evaluated, params.evaluation, findings.names, params.outcome is None)
    if params.save_models:
        signatures = found.climbed.columns(found.signatures)
        result.artifacts, refusals = save_models(loaded, signatures, params.seed, params.outcome, context)
        result.notes += refusals
    result.methods += f" {shelf.methods()}"
    return result


SYNCHRONIZED_SELECTION = Analysis(
    name="synchronized_selection",
    title="Synchronized selection",
    description="Choose one signature per cohort, so that they all rank well and agree in function.",
    question="What do the genes have in common?",
    params=Params,
    run=run,
    method="synchronized",
    rank=30,
)
