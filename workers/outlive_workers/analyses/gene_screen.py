"""Tests every gene alone against the outcome."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import OutcomeParams, select
from outlive_workers.arrays import Bools, Floats, Ints
from outlive_workers.cohort.cohort import Cohort
from outlive_workers.errors import InputError
from outlive_workers.figures.volcano import volcano_plot
from outlive_workers.gene_links import annotation_columns, gene_column
from outlive_workers.learners.cox import COX_1972
from outlive_workers.learners.data import Dataset
from outlive_workers.options import ADVANCED
from outlive_workers.result import Highlight, Note, Result, Table, column, info, warning
from outlive_workers.stats.fdr import benjamini_hochberg
from outlive_workers.stats.outcomes import Classes, Outcome, Survival
from outlive_workers.stats.screen import Screen, cox_screen, linear_screen
from outlive_workers.wording import counted, listed, p_value

VALUES_PER_UNIT = 4_000_000
TOP_LISTED = 100
FDR_PAPER = (
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach "
    "to multiple testing. Journal of the Royal Statistical Society B 57:289–300."
)


class Params(OutcomeParams):
    fdr: float = Field(
        0.05,
        gt=0,
        lt=1,
        title="False discovery rate",
        description="Genes below it count as significant. The table holds all genes.",
        json_schema_extra=ADVANCED,
    )


@dataclass(frozen=True)
class _Words:
    subject: str
    test: str
    coef: str
    sides: tuple[str, str]
    flag: str
    cause: str


def _words(outcome: Outcome, name: str | None) -> _Words:
    if isinstance(outcome, Survival):
        return _Words(
            "survival",
            "a Cox model of its own (Efron ties, Wald test)",
            "Log hazard ratio per unit",
            ("Lower risk", "Higher risk"),
            "Did not converge",
            "the Cox model has no finite estimate, as when a gene orders the events perfectly",
        )
    perfect = ("Perfect fit", "the fit is perfect, so there is no error to test against")
    if isinstance(outcome, Classes):
        control, target = outcome.names
        group = f"{name} {target}" if name else target
        sides = (f"Lower in {group}", f"Higher in {group}")
        coef = f"Difference of means ({target} − {control})"
        subject = f"{name or 'survival'} ({target} against {control})"
        return _Words(subject, "Student's two-sample t test", coef, sides, *perfect)
    sides = (f"Lower {name}", f"Higher {name}")
    return _Words(
        f"{name}", "a linear regression of its own (t test)", f"Change in {name} per unit", sides, *perfect
    )


def _screen_block(shared: tuple[Floats, Outcome], genes: slice) -> Screen:
    values, outcome = shared[0][:, genes], shared[1]
    return cox_screen(values, outcome) if isinstance(outcome, Survival) else linear_screen(values, outcome)


def _screen(data: Dataset, context: Context) -> Screen:
    width = max(VALUES_PER_UNIT // len(data), 64)
    blocks = [slice(begin, begin + width) for begin in range(0, len(data.gene_names), width)]
    parts = context.map(_screen_block, (data.genes, data.outcome), blocks, "Testing the genes")
    return Screen(**{name: np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])})


def _table(cohort: Cohort, outcome: Outcome, screen: Screen, fdr: Floats, rows: Ints, words: _Words) -> Table:
    matrix = cohort.matrix()
    order = np.append(screen.ranking(), np.flatnonzero(np.isnan(screen.p)))
    columns = [
        gene_column([matrix.genes[j] for j in order], cohort.organism),
        column("coef", words.coef, screen.coef[order]),
        column("se", "Standard error", screen.se[order]),
        column("p", "p", screen.p[order], "p"),
        column("fdr", "FDR", fdr[order], "p"),
    ]
    if isinstance(outcome, Survival):
        with np.errstate(over="ignore"):
            columns.insert(3, column("hr", "Hazard ratio", np.exp(screen.coef[order])))
    if (rows < len(outcome)).any():
        columns.append(column("n", "Rows with a value", rows[order], "integer"))
    if np.isnan(screen.p).any():
        flags = np.select([screen.diverged, np.isnan(screen.p)], [words.flag, "Too little variation"], "")
        columns.append(column("flag", "Warning", [flag or None for flag in flags[order].tolist()], "text"))
    columns += annotation_columns(matrix, order)
    caption = "Each gene alone, the most significant first. FDR is the Benjamini-Hochberg adjusted p-value."
    return Table(title="Genes", columns=columns, caption=caption)


def _notes(data: Dataset, screen: Screen, rows: Ints, words: _Words) -> list[Note]:
    def named(genes: Bools) -> str:
        names = [data.gene_names[j] for j in np.flatnonzero(genes)]
        return f"{counted(len(names), 'gene')} ({listed(names)})"

    notes, flat, gappy = [], np.isnan(screen.p) & ~screen.diverged, rows < len(data)
    if screen.diverged.any():
        text = f"For {named(screen.diverged)} {words.cause}. They have no p-value: look at them one by one."
        notes.append(warning(text))
    if flat.any():
        notes.append(info(f"{named(flat)} varied too little to test, and did not count towards the FDR."))
    if gappy.any():
        notes.append(
            info(f"{named(gappy)} had missing values. Each was tested on the rows that have its value.")
        )
    if isinstance(data.outcome, Survival) and data.outcome.competing is not None:
        notes.append(info("Competing events count as censored, so the hazard ratios are cause-specific."))
    return notes


def run(params: Params, context: Context) -> Result:
    selection = select(params, context, needs_genes=True)
    data = selection.dataset()
    names, words, screen = data.gene_names, _words(data.outcome, params.outcome), _screen(data, context)
    ranking, fdr = screen.ranking(), benjamini_hochberg(screen.p)
    if not len(ranking):
        cause = words.cause if screen.diverged.any() else "none varies enough"
        raise InputError(f"No gene can be tested on these {counted(len(data), 'row')}: {cause}.")
    significant, rows = fdr < params.fdr, np.count_nonzero(~np.isnan(data.genes), axis=0)
    found, best, level = int(significant.sum()), ranking[0], f"{100 * params.fdr:g}%"
    nominal = int(np.count_nonzero(screen.p < 0.05))
    verb = "are" if found > 1 else "is"
    hits = ranking[significant[ranking]]
    lists = {
        "significant": hits,
        "significant_positive": hits[screen.coef[hits] > 0],
        "significant_negative": hits[screen.coef[hits] < 0],
        "top": ranking[:TOP_LISTED],
    }
    caption = f"Each point is a gene. Coloured genes have a false discovery rate below {level}."
    return Result(
        headline=f"{f'{found:,}' if found else 'None'} of {counted(len(ranking), 'gene')} "
        f"{verb} associated with {words.subject} at a false discovery rate of {level}.",
        highlights=[
            Highlight(
                label=f"Genes at FDR < {level}", value=f"{found:,}", detail=f"of {len(ranking):,} tested"
            ),
            Highlight(
                label="Genes at p < 0.05",
                value=f"{nominal:,}",
                detail=f"{0.05 * len(ranking):,.0f} expected by chance",
            ),
            Highlight(label="Strongest gene", value=names[best], detail=p_value(screen.p[best])),
        ],
        summary={**selection.summary(), "genes": len(names), "tested": len(ranking), "significant": found},
        tables={"genes": _table(selection.source, data.outcome, screen, fdr, rows, words)},
        figures={
            "volcano": volcano_plot(
                names, screen.coef, screen.p, significant, words.coef, words.sides, caption
            )
        },
        notes=[*selection.notes, *_notes(data, screen, rows, words)],
        gene_lists={name: [names[j] for j in genes] for name, genes in lists.items() if len(genes)},
        gene_universes={"": [names[j] for j in ranking]},
        methods=f"{selection.methods}Each gene was tested for association with {words.subject} by "
        f"{words.test}, on the patients who had its value. P-values were adjusted by the "
        "Benjamini-Hochberg method.",
        references=[COX_1972, FDR_PAPER] if isinstance(data.outcome, Survival) else [FDR_PAPER],
    )


GENE_SCREEN = Analysis(
    name="gene_screen",
    title="Gene screen",
    description="Test every gene alone against survival, a number or two classes.",
    question="Which genes predict the outcome?",
    params=Params,
    run=run,
    method="learners",
    quick=True,
    rank=20,
)
