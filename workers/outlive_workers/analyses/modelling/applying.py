"""Applies a saved model to a cohort: its steps, its genes and their scale."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from outlive_workers.analyses.modelling.aliases import AliasFile
from outlive_workers.arrays import Bools
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.cohort.steps.apply import repeat_steps
from outlive_workers.errors import InputError
from outlive_workers.learners.saved import SavedModel
from outlive_workers.options import ADVANCED, Options
from outlive_workers.result import Note, Table, column, info, warning
from outlive_workers.validation.matching import Aliases, Matched, match
from outlive_workers.validation.overlap import Hashes, hash_predictors
from outlive_workers.validation.reliance import LOWEST_CORRELATION, remaining_correlation
from outlive_workers.validation.scale import clinical_scale_problem, gene_scale_problem
from outlive_workers.validation.scored import Scored, score_rows
from outlive_workers.wording import counted, listed

FEWEST_TO_MAP = 10
SCALE_TITLE = "Genes on another scale"
EXTRAPOLATE_TITLE = "Accept values beyond the training range"


class Matching(Options):
    """The parameters of every analysis that applies a saved model."""

    scale: Literal["check", "map", "as_given"] = Field(
        "check",
        title=SCALE_TITLE,
        description="Across platforms, map each gene to the mean and spread that it had in training.",
        json_schema_extra={
            "x-labels": {
                "check": "Stop and tell me",
                "map": "Map genes to the training scale",
                "as_given": "Use them as they are",
            }
        },
    )
    extrapolate: bool = Field(
        False,
        title=EXTRAPOLATE_TITLE,
        description="Go on although many values of a clinical number lie outside its range in training.",
        json_schema_extra=ADVANCED,
    )
    aliases: AliasFile = None
    repeat_steps: bool = Field(
        True,
        title="Repeat the model's steps",
        description="Prepare the values as the training cohort's were, for example by a logarithm.",
        json_schema_extra=ADVANCED,
    )


@dataclass(frozen=True)
class Applied:
    """Per row of the cohort."""

    cohort_name: str
    scored: Scored
    absent: Bools  # per gene
    hashes: Hashes
    notes: list[Note]
    methods: str  # a sentence after a space, or none


def prepare(saved: SavedModel, cohort: Cohort) -> Cohort:
    return repeat_steps(cohort, saved.history, [variable.name for variable in saved.variables])


def apply_model(saved: SavedModel, cohort: Cohort, options: Matching, aliases: Aliases) -> Applied:
    prepared = prepare(saved, cohort) if options.repeat_steps else cohort
    matched = match(saved, prepared, aliases)
    if lacking := [f'"{v.name}"' for v in saved.variables if v.name not in matched.columns]:
        raise InputError(
            f'The model needs {listed(lacking, 10)}, which "{cohort.name}" lacks. Derive a cohort with those '
            "names."
        )
    notes = _matching_notes(saved, matched, cohort)
    if repeated := len(prepared.history) - len(cohort.history):
        notes.append(
            info(f'{counted(repeated, "step")} that prepared the training data ran on "{cohort.name}" too.')
        )
    scored = score_rows(saved, matched)
    hashes = hash_predictors(scored.x)
    notes += _check_range(saved, matched, cohort.name, options.extrapolate)
    notes += _check_scale(saved, matched, cohort.name, options.scale)
    mapped = options.scale == "map" and saved.reads_genes
    if mapped:
        scored = score_rows(saved, matched.mapped(saved))
    if saved.cuts and not scored.cuts:
        text = f'Without those genes\' means, the published cut-points do not hold in "{cohort.name}".'
        notes.append(warning(text))
    return Applied(cohort.name, scored, matched.absent, hashes, notes, f" {_mapping_text(saved)}" * mapped)


def _matching_notes(saved: SavedModel, matched: Matched, cohort: Cohort) -> list[Note]:
    notes, name, total = [], cohort.name, len(matched.absent)
    if absent := int(matched.absent.sum()):
        correlation = remaining_correlation(saved, matched.absent[None, :])[0]
        lack = f'"{name}" lacks {absent:,} of the model\'s {counted(total, "gene")}'
        if correlation < LOWEST_CORRELATION:
            examples = listed([saved.gene_labels[j] for j in _absent_by_weight(saved, matched.absent)], 3)
            raise InputError(
                f"{lack} ({examples}). A score from the others would correlate only {correlation:.2f} with "
                f"the full score, and {LOWEST_CORRELATION} is needed. Train on the genes shared with this "
                "cohort, or give a table of gene aliases."
            )
        basis = "in the training data" if saved.genes else "if the genes were independent"
        notes.append(
            warning(
                f"{lack}, which add nothing to its scores. The score from the others correlates "
                f"{min(correlation, 0.999):.3f} with the full score {basis}."
            )
        )
    if matched.by_alias:
        notes.append(info(f'In "{name}", {counted(matched.by_alias, "gene")} matched through an alias.'))
    if matched.averaged:
        notes.append(info(f'"{name}" has several rows for {listed(matched.averaged)}; they were averaged.'))
    if saved.training and total and saved.training.organism != cohort.organism:
        notes.append(
            warning(f'The model is of {saved.training.organism} genes, and "{name}" is {cohort.organism}.')
        )
    return notes


def _check_range(saved: SavedModel, matched: Matched, name: str, extrapolate: bool) -> list[Note]:
    if not (problem := clinical_scale_problem(saved, matched)):
        return []
    if not extrapolate:
        raise InputError(
            f'In "{name}", {problem}. If its unit or coding differs, transform the column. If the patients '
            f'do, turn on "{EXTRAPOLATE_TITLE}" (extrapolate).'
        )
    return [warning(f'In "{name}", {problem}. The model extrapolates.')]


def _check_scale(saved: SavedModel, matched: Matched, name: str, scale: str) -> list[Note]:
    if not saved.reads_genes:
        return []
    if scale == "map":
        if len(matched.genes) < FEWEST_TO_MAP:
            raise InputError(
                f'Mapping genes takes at least {FEWEST_TO_MAP} patients, and "{name}" has fewer.'
            )
        text = (
            "A score then depends on the other patients, and absolute risks and risk groups assume the same "
            "mix of patients as in training."
        )
        return [info(f"{_mapping_text(saved)} {text}")]
    if not saved.centred:
        return [info("A signature without training means cannot be checked against the genes' scale.")]
    if not (problem := gene_scale_problem(saved, matched)):
        return []
    text = f'The genes of "{name}" are on another scale than in training: {problem}.'
    if scale == "check":
        raise InputError(
            f'{text} Set "{SCALE_TITLE}" to "Map genes to the training scale" (scale: map), and run it again.'
        )
    return [warning(f"{text} They were used as they are, so risks and risk groups may be far off.")]


def _mapping_text(saved: SavedModel) -> str:
    goal = "its training mean and standard deviation" if saved.centred else "mean 0 and standard deviation 1"
    return f"Within each cohort, each gene was mapped to {goal}."


def _absent_by_weight(saved: SavedModel, absent: Bools) -> list[int]:
    return [j for j in dict.fromkeys([*saved.selected.tolist(), *range(len(absent))]) if absent[j]]


def missing_genes_table(saved: SavedModel, applied: list[Applied]) -> dict[str, Table]:
    rows = [(one.cohort_name, j) for one in applied for j in _absent_by_weight(saved, one.absent)]
    listed_genes = set(saved.selected.tolist())
    columns = [
        column("cohort", "Cohort", [name for name, _ in rows], "text"),
        column("gene", "Gene", [saved.gene_labels[j] for _, j in rows], "text"),
        column("leading", "In the model's gene list", [j in listed_genes for _, j in rows], "boolean"),
    ]
    return (
        {"missing_genes": Table(title="Genes not found", columns=columns, section="Predictors")}
        if rows
        else {}
    )
