"""What growth.py runs: each analysis, import and export, and the pages of the largest results."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from benchmarks.simulated import CLASSES, TERMS, THREE_FOLDS, Study, diseases, symbols
from outlive_workers.learners.registry import LEARNERS
from tests.support.client import Client, ok
from tests.support.paths import shared

Params = dict[str, Any]
Timed = Callable[[], object]

# What can be made ten times larger, with the patients and genes before and after.
SIZES = {
    "rows": ((3000, 0), (30_000, 0)),
    "genes": ((150, 1800), (150, 18_000)),
    "patients": ((150, 1800), (1500, 1800)),
}
ROWS, GENES, BOTH = ("rows",), ("genes",), ("genes", "patients")
ALL = (*ROWS, *BOTH)


@dataclass(frozen=True)
class Work:
    name: str
    grows: tuple[str, ...]
    prepare: Callable[[Study], Timed]  # is not timed, and returns what is
    detail: str = ""


def analysis(
    name: str,
    grows: tuple[str, ...],
    of: Callable[[Study], Params] | None = None,
    detail: str = "",
    **fixed: Any,
) -> Work:
    """`of` gives the parameters that depend on the study; by default, its cohort."""

    def prepare(study: Study) -> Timed:
        params = fixed | (of(study) if of else {"cohort": study.cohort})
        return lambda: study.user.run(name, **params)

    return Work(name, grows, prepare, detail)


def download(name: str, grows: tuple[str, ...], route: Callable[[Study], str]) -> Work:
    def prepare(study: Study) -> Timed:
        path = route(study)
        return lambda: study.user.get(path).raise_for_status()

    return Work(f"export: {name}", grows, prepare)


@cache
def _library(user: Client, name: str) -> str:
    return user.upload(shared(f"data/go/{name}"))


def _go(study: Study) -> Params:
    files = {"ontology": "go-basic.obo.gz", "annotations": "human.gaf.gz"}
    return {field: _library(study.user, name) for field, name in files.items()}


def _gene_list(study: Study) -> Params:
    return _go(study) | {"genes": symbols()[: study.genes // 18]}


def _diseases(study: Study) -> Params:
    return {"disease_ontology": _library(study.user, "doid.obo.gz"), "diseases": diseases(study.genes // 90)}


def _upload(study: Study) -> Timed:
    files = study.files
    return lambda: [study.user.upload(content, name) for name, content in files.items()]


def _propose(study: Study) -> Timed:
    files = study.uploads
    return lambda: study.user.propose(*files)


def _import(study: Study) -> Timed:
    assert study.uploads
    return study.new_cohort


def _score(study: Study) -> Timed:
    body = {
        "samples": [{"id": "new", "values": dict.fromkeys(symbols()[: study.genes], 8.0)}],
        "times": [365],
    }
    route = f"/models/{study.model}/scores"
    return lambda: ok(study.user.post(route, json=body))


def _figure(kind: str) -> Work:
    def route(study: Study) -> str:
        return f"/tasks/{study.task('kaplan_meier', group='stage')['id']}/figures/survival?format={kind}"

    return download(f"curves as {kind.upper()}", ROWS, route)


def _learner(name: str) -> Work:
    settings = _SHORTENED.get(name, {})
    detail = ", ".join([name, "3 folds", *(f"{setting} {value}" for setting, value in settings.items())])
    params = {"learners": [{"name": name, **settings}], "validation": THREE_FOLDS}
    if name in _CLASSIFIERS:
        return analysis("classification", BOTH, detail=detail, phenotype=CLASSES, **params)
    return analysis("signature", BOTH, detail=detail, **params)


_CLASSIFIERS = {"svm", "pd", "pd_svm"}
# Counts that only multiply the time are lowered, here and below, to keep the whole run short.
_SHORTENED = {"tgd": {"max_steps": 500}, "pd": {"permutations": 0}, "pd_svm": {"permutations": 0}}
_BOOSTING = {"learner": {"name": "boosting"}, "validation": THREE_FOLDS}

WORK = [
    Work("import: upload", ALL, _upload),
    Work("import: proposal", ALL, _propose),
    Work("import: cohort", ALL, _import),
    analysis("cohort_overview", ALL),
    analysis("derive_cohort", ALL, test_share=0.3),
    analysis("baseline_table", ROWS, group="arm"),
    analysis("contingency", ROWS, row="arm", column="stage"),
    analysis("kaplan_meier", ROWS, group="stage"),
    analysis("hazard", ROWS, group="arm"),
    analysis("cumulative_incidence", ROWS, lambda s: {"cohort": s.competing}, group="arm"),
    analysis("cutpoint", ROWS, marker="marker"),
    analysis("cox", ROWS, terms=TERMS),
    analysis("fine_gray", ROWS, lambda s: {"cohort": s.competing}, terms=TERMS),
    analysis("subgroups", ROWS, treatment="arm", subgroups=["stage", "age"]),
    analysis("spline", ROWS, marker="marker"),
    analysis(
        "neural_network", ROWS, detail="5 units, 3 folds", terms=TERMS, hidden=5, validation=THREE_FOLDS
    ),
    analysis("score_evaluation", ROWS, score="marker"),
    analysis("gene_screen", BOTH),
    *(_learner(name) for name in LEARNERS if name != "cox"),
    analysis("superpc", BOTH),
    analysis("added_value", BOTH, detail="boosting, 3 folds", terms=TERMS, **_BOOSTING),
    analysis("permutation_test", GENES, detail="19 permutations", permutations=19, validation=THREE_FOLDS),
    analysis("random_gene_sets", BOTH, detail="boosting, 3 folds, 19 sets", sets=19, **_BOOSTING),
    analysis("predict", ALL, lambda s: {"model": s.model, "cohort": s.other}),
    analysis("external_validation", ALL, lambda s: {"model": s.model, "cohorts": [s.other]}),
    Work("scoring one patient", GENES, _score),
    analysis("patterns", BOTH, detail="3 permutations", phenotype=CLASSES, permutations=3),
    *(
        analysis(view, BOTH, lambda s: {"cohort": s.cohort, **s.patterns})
        for view in ("pattern_eisen", "pattern_chip", "pattern_gene")
    ),
    analysis("clustering", BOTH),
    analysis("vote", BOTH, lambda s: {"models": s.classifiers, "cohort": s.other}),
    analysis(
        "enrichment",
        GENES,
        lambda s: _gene_list(s) | {"universe": {"kind": "cohort", "cohort": s.cohort}},
        "100 genes",
    ),
    analysis("gene_similarity", GENES, _gene_list, "100 genes, every pair"),
    analysis("disease_similarity", GENES, _diseases, "20 diseases, every pair"),
    analysis("synchronized_selection", BOTH, lambda s: _go(s) | {"cohorts": [s.cohort, s.other]}),
    analysis("report", ALL, lambda s: {"tasks": [s.fitted["id"]]}),
    *map(_figure, ("png", "pdf", "svg", "eps")),
    download("table", GENES, lambda s: f"/tasks/{s.fitted['id']}/tables/genes/csv"),
    download("gene lists", GENES, lambda s: f"/tasks/{s.fitted['id']}/gene-lists"),
    download("archive", ALL, lambda s: f"/tasks/{s.fitted['id']}/archive"),
    download("model", GENES, lambda s: f"/models/{s.model}/content"),
    download("clinical table", ROWS, lambda s: f"/cohorts/{s.cohort}/csv"),
    download("matrix", BOTH, lambda s: f"/cohorts/{s.cohort}/csv?part=expression"),
]

# The tasks whose pages hold the most: a long table, a dense cloud, a heat map, many figures.
PAGES: dict[str, tuple[tuple[str, ...], Callable[[Study], Params]]] = {
    "cox": (ROWS, lambda s: s.fitted),
    "gene_screen": (GENES, lambda s: s.task("gene_screen")),
    "signature": (BOTH, lambda s: s.fitted),
    "clustering": (BOTH, lambda s: s.task("clustering")),
}
