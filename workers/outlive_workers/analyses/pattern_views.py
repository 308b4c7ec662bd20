"""What the pattern explorer draws from a finished search: chosen patterns, a chip, and one gene."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.patterns import params as search
from outlive_workers.analyses.patterns.arrays import SCALES, Arrays, Colours, Scale
from outlive_workers.analyses.patterns.display import genes_table, pattern_figure, size_text
from outlive_workers.errors import InputError
from outlive_workers.figures.expression_maps import chip_plot, chip_width, gene_plot
from outlive_workers.options import CohortId, GeneName, Options, TaskId
from outlive_workers.patterns.discovery import super_pattern
from outlive_workers.patterns.normalise import bandwidths, control_cdf, varies
from outlive_workers.patterns.search import Pattern
from outlive_workers.result import Result, Table
from outlive_workers.storage import Source
from outlive_workers.wording import counted

MOST_CHOSEN = 200_000
_CURVE_POINTS = 200


class _Chosen(Options):
    task: TaskId = Field(title="Search for patterns")
    cohort: CohortId = Field(title="Cohort", description="The one that was searched.")
    patterns: list[Annotated[int, Field(ge=1)]] = Field(
        [], max_length=MOST_CHOSEN, title="Patterns", description="By their numbers. Several are merged."
    )


class _Drawn(Colours, _Chosen):
    scale: Scale = Field("normalised", title="Scale", json_schema_extra={"x-labels": {**SCALES}})


class EisenParams(_Drawn):
    @model_validator(mode="after")
    def _has_patterns(self) -> Self:
        if not self.patterns:
            raise ValueError("choose at least one pattern")
        return self


class ChipParams(_Drawn):
    sample: int = Field(0, ge=0, title="Sample", description="Its position among those analysed, from 0.")


class GeneParams(_Chosen):
    gene: GeneName | None = Field(None, title="Gene")
    square: int = Field(0, ge=0, title="Square", description="Without a name: its place on the chip, from 0.")


@dataclass(frozen=True)
class _View:
    arrays: Arrays
    table: Table  # the chosen rows of the search's table
    patterns: list[Pattern]


def _read(source: Source) -> Result:
    return Result.from_bytes(source.open().read())


def _open(params: _Chosen, context: Context) -> _View:
    result = context.load(params.task, _read)
    if result.provenance.get("analysis") != "patterns":
        raise InputError("This result is not of a search for patterns.")
    searched = search.Params.model_validate(result.provenance["params"])
    if searched.cohort != params.cohort:
        raise InputError("These patterns were found in another cohort.")
    whole, numbers = result.tables["patterns"], sorted(set(params.patterns))
    if numbers and numbers[-1] > len(whole):
        raise InputError(f"There is no pattern {numbers[-1]:,}: the search lists {len(whole):,}.")
    columns = {
        c.name: c.model_copy(update={"values": [c.values[k - 1] for k in numbers]}) for c in whole.columns
    }
    arrays = searched.arrays(context)
    rows, places = (
        {name: k for k, name in enumerate(names)} for names in (arrays.selection.ids, arrays.names)
    )
    patterns = [
        Pattern(np.array([rows[name] for name in samples]), np.array([places[name] for name in genes]))
        for samples, genes in zip(columns["samples"].values, columns["genes"].values, strict=True)
    ]
    return _View(arrays, Table(title="Chosen patterns", columns=list(columns.values())), patterns)


def draw_patterns(params: EisenParams, context: Context) -> Result:
    view = _open(params, context)
    whole, count = super_pattern(view.patterns), len(view.patterns)
    title = f"Pattern {params.patterns[0]}" if count == 1 else f"Super-pattern of {counted(count, 'pattern')}"
    return Result(
        headline=f"{title} has {size_text(whole)}.",
        summary={"n_genes": len(whole.genes), "support": len(whole.samples)},
        figures={"eisen": pattern_figure(view.arrays, whole, title, params.scale, params.colours)},
        tables={"patterns": view.table, "genes": genes_table(view.arrays, view.patterns, "Their genes")},
        gene_lists={title: view.arrays.gene_list(whole.genes)},
        gene_universes={"": view.arrays.gene_list(np.arange(len(view.arrays.names)))},
    )


def draw_chip(params: ChipParams, context: Context) -> Result:
    view = _open(params, context)
    arrays, marked, row = view.arrays, super_pattern(view.patterns).genes, params.sample
    ids, genes = arrays.selection.ids, np.arange(len(arrays.names))
    if row >= len(ids):
        raise InputError(f"There is no sample at position {row:,}: the search used {len(ids):,}.")
    values = arrays.on_scale(params.scale, genes, slice(row, row + 1))[0]
    # Every chip is shaded alike, from samples spread over the cohort. A normalised scale is fixed anyway.
    spread = slice(0, 0) if params.scale == "normalised" else slice(0, None, max(1, len(ids) // 50))
    shading = arrays.shading(params.scale, params.colours, arrays.on_scale(params.scale, genes, spread))
    title = f"Sample {ids[row]} ({arrays.classes.worded[int(arrays.classes.target[row])]})"
    return Result(
        headline=f"{title} has {counted(len(genes), 'gene')}, of which {len(marked):,} are marked.",
        summary={"sample": ids[row], "n_genes": len(genes), "width": chip_width(len(genes))},
        figures={"chip": chip_plot(title, values, marked, [arrays.names[j] for j in marked], shading)},
    )


def draw_gene(params: GeneParams, context: Context) -> Result:
    view = _open(params, context)
    arrays = view.arrays
    genes = np.array([params.square]) if params.gene is None else arrays.find([params.gene])
    if not 0 <= genes[0] < len(arrays.names):
        raise InputError("That gene is not on the chip: it is not in the cohort, or a filter dropped it.")
    values, name = arrays.values[:, genes], arrays.names[genes[0]]
    controls = values[~arrays.classes.target]
    if varies(controls)[0]:
        margin = 2 * bandwidths(controls)[0]
        # Closer together over the controls, since the targets may lie far from them.
        spans = [np.linspace(v.min() - margin, v.max() + margin, _CURVE_POINTS) for v in (values, controls)]
        grid = np.unique(spans)
        curve = grid, control_cdf(grid[:, None], controls)[:, 0]
    else:
        curve = np.repeat(controls[0], 2), np.array([0.0, 1.0])
    holding = [pattern for pattern in view.patterns if genes[0] in pattern.genes]
    groups = arrays.groups(super_pattern(holding).samples if holding else None)
    described = next((one.values[0] for one in arrays.gene_columns(genes)[1:] if one.values[0]), "")
    title, normalised = f"{name}: {described}" if described else name, arrays.on_scale("normalised", genes)
    figure = gene_plot(
        title, arrays.value_label, values[:, 0], normalised[:, 0], curve, arrays.selection.ids, groups
    )
    place = f"in {len(holding) or 'none'} of the {counted(len(view.patterns), 'chosen pattern')}"
    if len(view.patterns) == 1:
        place = "in the chosen pattern" if holding else "not in the chosen pattern"
    return Result(
        headline=f"{name} is {place}.",
        summary={"gene": name},
        figures={"gene": figure},
    )


PATTERN_EISEN = Analysis(
    name="pattern_eisen",
    title="Eisen plot",
    description="A pattern, or the union of several, as a heat map with its genes.",
    question=None,
    params=EisenParams,
    run=draw_patterns,
    method="patterns",
    quick=True,
)
PATTERN_CHIP = Analysis(
    name="pattern_chip",
    title="Chip view",
    description="Every gene of one sample, with those of the chosen patterns marked.",
    question=None,
    params=ChipParams,
    run=draw_chip,
    method="patterns",
    quick=True,
)
PATTERN_GENE = Analysis(
    name="pattern_gene",
    title="Gene against its controls",
    description="One gene's values, and where they fall in its distribution among the controls.",
    question=None,
    params=GeneParams,
    run=draw_gene,
    method="patterns",
    quick=True,
)
