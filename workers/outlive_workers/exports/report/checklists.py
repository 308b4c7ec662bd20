"""The items of REMARK (2005) and TRIPOD (2015), reworded, and how far a report answers each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from outlive_workers.exports.report.chapters import Chapter
from outlive_workers.exports.report.grids import flows
from outlive_workers.result import Table, column
from outlive_workers.wording import listed

REFERENCES = [
    "McShane LM, Altman DG, Sauerbrei W, et al. Reporting recommendations for tumour marker prognostic "
    "studies (REMARK). Br J Cancer 2005;93:387–391.",
    "Collins GS, Reitsma JB, Altman DG, Moons KGM. Transparent reporting of a multivariable prediction model "
    "for individual prognosis or diagnosis (TRIPOD). Ann Intern Med 2015;162:55–63.",
]
GIVEN, PARTLY, ABSENT, AUTHOR = "In the report", "Author to complete", "Not in these results", "Author only"


@dataclass(frozen=True)
class Evidence:
    holds: Callable[[Chapter], bool]
    # What to do when no result holds it.
    remedy: str
    # The section that shows it, if not the result's own.
    section: str = ""


def _analyses(remedy: str, *names: str, section: str = "") -> Evidence:
    return Evidence(lambda chapter: chapter.analysis in names, remedy, section)


def _is_grouped(chapter: Chapter) -> bool:
    return chapter.analysis == "kaplan_meier" and len(chapter.result.tables["groups"]) > 1


def _has_risk_groups(chapter: Chapter) -> bool:
    return any("risk_groups" in name for name in chapter.figures)


def _is_cross_validated(chapter: Chapter) -> bool:
    return chapter.analysis in _FITS and not {"performance", "validation"}.isdisjoint(chapter.tables)


_FITS = ("cox", "fine_gray", "signature", "classification", "superpc", "neural_network", "added_value")
_VALIDATIONS = ("external_validation", "score_evaluation")
_METHODS = Evidence(lambda chapter: bool(chapter.result.methods), "Add an analysis.", "Methods")
_FLOW = Evidence(lambda chapter: bool(flows(chapter)), "Add an analysis of a cohort.", "Flow of patients")
_PATIENTS = _analyses("Add a baseline table.", "baseline_table", "cohort_overview")
_ASSOCIATION = _analyses("Add a baseline table by the marker's groups.", "baseline_table", "contingency")
_ALONE = Evidence(
    lambda chapter: (
        chapter.analysis in ("gene_screen", "cutpoint")
        or "univariable" in chapter.tables
        or _is_grouped(chapter)
    ),
    "Add a Cox regression, or Kaplan-Meier curves by group.",
)
_TOGETHER = _analyses("Add a Cox regression.", "cox", "fine_gray")
_ADJUSTED = _analyses("Add the added value, or a Cox regression.", "added_value", "cox", "fine_gray")
_CHECKS = Evidence(
    lambda chapter: _is_cross_validated(chapter) or "proportional_hazards" in chapter.tables,
    "Add a cross-validation, or the test of proportional hazards.",
)
_MODEL = _analyses("Add a signature or a Cox regression.", *_FITS)
_BUILDING = _analyses(_MODEL.remedy, *_FITS, section="Methods")
_VALIDATION = _analyses("Add an external validation, if there was one.", *_VALIDATIONS, section="Methods")
_PERFORMANCE = Evidence(
    lambda chapter: _is_cross_validated(chapter) or chapter.analysis in _VALIDATIONS,
    "Add a cross-validation or an external validation.",
)
_GROUPS = Evidence(_has_risk_groups, "Needed only if you use risk groups.")


@dataclass(frozen=True)
class Item:
    """Without evidence, only the author can answer it. `rest` is what the author must add to the evidence."""

    number: str
    asks: str
    evidence: Evidence | None = None
    rest: str = ""


REMARK = [
    Item("1", "The marker, the aims, and the hypotheses fixed in advance"),
    Item("2", "Where the patients came from, their disease, and who was eligible"),
    Item("3", "Their treatments, and how each was decided"),
    Item("4", "The specimens, and how they were kept"),
    Item("5", "The assay, its quality control, and whether it was blind to the outcome"),
    Item("6", "How and when cases were chosen, and how long they were followed"),
    Item("7", "An exact definition of each endpoint"),
    Item("8", "Every variable that was considered", _METHODS, "Name those tried outside these results."),
    Item("9", "Why the study has this size"),
    Item("10", "Statistical methods, with selection, assumptions and missing data", _METHODS),
    Item("11", "How marker values were handled and cut", _METHODS, "Say why any cut-point was chosen."),
    Item("12", "Patients and events at each stage", _FLOW, "Add those excluded before the cohort was made."),
    Item(
        "13",
        "Age, sex, usual prognostic factors and the marker, with missing values",
        _PATIENTS,
        "Check that all are there.",
    ),
    Item("14", "How the marker goes with the usual factors", _ASSOCIATION, "Check that the marker is there."),
    Item("15", "The marker and the outcome, unadjusted", _ALONE, "Check that the marker is there."),
    Item("16", "Effects, with intervals, in the main multivariable models", _TOGETHER),
    Item(
        "17",
        "The marker's effect beside the usual factors, significant or not",
        _ADJUSTED,
        "Check that all are in the model.",
    ),
    Item("18", "Checks of assumptions, sensitivity analyses and internal validation", _CHECKS),
    Item("19", "What the results mean, and the study's limits"),
    Item("20", "What follows for research and for care"),
]
TRIPOD = [
    Item("1", "A title that names the kind of study, the patients and the outcome"),
    Item("2", "An abstract"),
    Item("3a, 3b", "The clinical background, and the aims"),
    Item("4a, 4b", "The design, the source of the data, and the study's dates"),
    Item("5a–5c", "The setting, who was eligible, and their treatments"),
    Item("6a, 6b", "How the outcome was defined and assessed, and any blinding"),
    Item("7a, 7b", "How and when the predictors were measured, and any blinding"),
    Item("8", "Why the study has this size"),
    Item("9", "What was done about missing values", _FLOW, "Say why values are missing."),
    Item("10a", "The form in which predictors entered", _BUILDING),
    Item("10b", "The kind of model, how it was built, and its internal validation", _BUILDING),
    Item("10c", "How predictions were made in the validation", _VALIDATION),
    Item("10d", "The measures of performance", Evidence(_PERFORMANCE.holds, _PERFORMANCE.remedy, "Methods")),
    Item("10e, 17", "Any updating of the model after validation, and its results"),
    Item("11", "How risk groups were formed", _GROUPS),
    Item(
        "12",
        "How validation and development data differ",
        Evidence(_VALIDATION.holds, _VALIDATION.remedy),
        "Add setting, eligibility and assays.",
    ),
    Item("13a", "Patients and events at each stage", _FLOW, "Add earlier exclusions and the follow-up."),
    Item(
        "13b", "Who the patients were, with missing values", _PATIENTS, "Check that every predictor is there."
    ),
    Item("13c", "Validation and development patients, side by side", _PATIENTS, "Give it for each cohort."),
    Item("14a", "Patients and events in each analysis", _FLOW),
    Item("14b", "Each predictor and the outcome, unadjusted", _ALONE, "Check that every predictor is there."),
    Item("15a", "The whole model, with its baseline survival", _MODEL, "Attach the model's file."),
    Item("15b", "How to use the model"),
    Item("16", "Performance, with intervals", _PERFORMANCE),
    Item("18", "The study's limits"),
    Item("19a, 19b", "What the results mean, beside other evidence"),
    Item("20", "Clinical use and further research"),
    Item("21", "Where the protocol, data and calculator can be found"),
    Item("22", "The funders and their role"),
]


def _answer(item: Item, chapters: Sequence[Chapter]) -> tuple[str, str]:
    if item.evidence is None:
        return AUTHOR, ""
    names = [chapter.name for chapter in chapters if item.evidence.holds(chapter)]
    if not names:
        return ABSENT, item.evidence.remedy
    where = item.evidence.section or listed(names, 3)
    return PARTLY if item.rest else GIVEN, f"See {where}. {item.rest}".strip()


def checklist(title: str, items: Sequence[Item], chapters: Sequence[Chapter]) -> Table:
    answers = [_answer(item, chapters) for item in items]
    return Table(
        title=f"{title} checklist",
        columns=[
            column("item", "Item", [item.number for item in items], "text"),
            column("asks", "What it asks for", [item.asks for item in items], "text"),
            column("status", "Status", [status for status, _ in answers], "text"),
            column("where", "Where, or what to do", [where for _, where in answers], "text"),
        ],
        caption="The items are shortened and reworded. A journal will want the original form.",
        section=title,
    )
