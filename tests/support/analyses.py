"""Builds cohorts and runs analyses without the service, through the same stored forms."""

import io
from functools import cache

import numpy as np
import polars as pl

from outlive_workers.analyses.context import Context
from outlive_workers.cohort.cohort import Cohort, Endpoint, Expression
from outlive_workers.cohort.column import Column
from outlive_workers.cohort.stored import StoredCohort
from outlive_workers.result import Result
from outlive_workers.storage import Source
from tests.support.paths import shared


def make_column(name, values, levels=None):
    """Text becomes categories; None and NaN are missing."""
    values = list(values)
    if levels is None and any(isinstance(value, str) for value in values):
        levels = sorted({value for value in values if value is not None})
    if levels is None:
        return Column(name, np.array(values, dtype=float))
    codes = [levels.index(value) if value in levels else np.nan for value in values]
    return Column(name, np.array(codes, dtype=float), tuple(map(str, levels)))


def make_cohort(
    time=None, status=None, *, start=None, columns=None, factors=None, genes=None, ids=None, **more
):
    """`status` is 0, 1, or 2 for a competing event; `genes` is samples x genes."""
    made = {name: make_column(name, v, (factors or {}).get(name)) for name, v in (columns or {}).items()}
    n = len(next(v for v in (time, genes, *(columns or {}).values()) if v is not None))
    endpoints = ()
    if time is not None:
        status = np.array(status, dtype=float)
        start = None if start is None else np.array(start, dtype=float)
        competing = ("other",) if (status == 2).any() else ()
        unit = more.pop("unit", "days")
        endpoints = (Endpoint("os", np.array(time, dtype=float), status, start, unit, competing),)
    expression = None
    if genes is not None:
        names = more.pop("gene_names", None) or [f"g{j}" for j in range(genes.shape[1])]
        expression = Expression(tuple(names), np.ascontiguousarray(genes, dtype=float))
    ids = tuple(map(str, ids)) if ids is not None else tuple(f"P{i:03}" for i in range(n))
    return Cohort(more.pop("name", "Test"), ids, made, endpoints, expression, **more)


@cache
def public_cohort(folder):
    """A shared folder with clinical.csv and expression.tsv.gz, such as "data/dlbcl"."""
    clinical = pl.read_csv(shared(folder) / "clinical.csv", schema_overrides={"sample": pl.String})
    matrix = pl.read_csv(shared(folder) / "expression.tsv.gz", separator="\t", infer_schema=False)
    return make_cohort(
        clinical["time"],
        clinical["event"],
        columns=clinical.drop("sample").to_dict(as_series=False),
        genes=matrix.select(clinical["sample"].to_list()).cast(pl.Float64).to_numpy().T,
        gene_names=matrix["gene"].to_list(),
        ids=clinical["sample"],
        name=folder,
    )


def as_source(item, name="item"):
    """From a Cohort, a Result, an artifact, a Path or bytes."""
    item = StoredCohort(item) if isinstance(item, Cohort) else item
    if isinstance(item, Result):
        content = item.to_bytes()
    elif isinstance(item, bytes):
        content = item
    elif hasattr(item, "read_bytes"):
        name, content = item.name, item.read_bytes()
    else:
        item.write(stream := io.BytesIO())
        name, content = item.name, stream.getvalue()
    return Source(name, len(content), lambda: io.BytesIO(content))


def run(analysis, cohort=None, items=None, **params):
    """The result as it would be read back, with its artifacts. `items` maps the ids in `params` to things."""
    items = dict(items or {})
    if cohort is not None:
        items["cohort"], params["cohort"] = cohort, "cohort"
    context = Context({key: as_source(item, key) for key, item in items.items()})
    result = analysis.execute(analysis.params.model_validate(params), context)
    return Result.from_bytes(result.to_bytes()).model_copy(update={"artifacts": result.artifacts})
