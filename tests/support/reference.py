"""R's results for the classical methods, as test cases."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from outlive_workers.stats.near_ties import merge_near_ties
from outlive_workers.stats.outcomes import Survival
from tests.support.analyses import make_cohort, make_column
from tests.support.paths import DATA

_ROLES = ("start", "time", "event", "group", "strata", "cluster", "weights", "marker", "row", "col")


def load_data(source):
    """Columns by name. Numbers are floats with NaN for missing; text is objects with None."""
    if "file" in source:
        frame = pl.read_csv(DATA / source["file"].removeprefix("data/"), infer_schema_length=None)
    else:
        frame = pl.DataFrame(source["inline"], strict=False)
    data = {s.name: (s if s.dtype == pl.String else s.cast(pl.Float64)).to_numpy() for s in frame}
    for name, formula in source.get("derived", {}).items():
        # The formulas are arithmetic that R and Python read alike, but for the dots in R's names.
        for known in data:
            formula = formula.replace(known, known.replace(".", "_"))
        scope = {known.replace(".", "_"): values for known, values in data.items()}
        data[name] = np.asarray(eval(formula, {"__builtins__": {}, "log": np.log}, scope), dtype=float)
    return data


def clinical_data(name):
    """A data set such as "lung"."""
    return load_data({"file": f"clinical/{name}.csv"})


@dataclass(frozen=True)
class Case:
    file: str
    name: str
    method: str
    params: dict
    expected: dict
    source: dict | None

    def __str__(self):
        return f"{self.file}-{self.name}"

    def data(self):
        """All rows."""
        return load_data(self.source)

    def rows(self, *more):
        """The rows that R kept: complete in the columns that the case names, and in `more`."""
        data, params = self.data(), self.params
        names = [params[role] for role in _ROLES if role in params]
        names += [name for term in params.get("terms", []) for name in term.split(":")]
        keep = np.all([[v is not None and v == v for v in data[name]] for name in [*names, *more]], axis=0)
        if "start" in params:
            keep &= data[params["time"]] > data[params["start"]]
        return {name: values[keep] for name, values in data.items()}

    def _status(self, data):
        """1 for the event; with competing risks 2, 3, ... for the other causes."""
        codes = data[self.params["event"]]
        if self.method == "cumulative_incidence":
            return codes
        status = (codes == self.params.get("cause", self.params.get("event_value", 1))).astype(float)
        if "cause" in self.params:
            status[(codes > 0) & (status == 0)] = 2
        return np.where(np.isnan(codes), np.nan, status)

    def survival(self):
        """The outcome of `rows()`, with near ties merged."""
        rows = self.rows()
        status = self._status(rows)
        competing = status > 1 if (status > 1).any() else None
        start = rows.get(self.params.get("start"))
        return merge_near_ties(Survival(rows[self.params["time"]], status == 1, start, competing))

    def codes(self, role):
        """Codes from 0 for the case's "group" or "strata" in `rows()`; None if it has none."""
        if role not in self.params:
            return None
        name = self.params[role]
        return make_column(name, self.rows()[name], self.params.get("factors", {}).get(name)).factor()[0]

    def cohort(self):
        """All rows, for an analysis."""
        data, params = self.data(), self.params
        factors = params.get("factors")
        if "time" not in params:
            return make_cohort(columns=data, factors=factors)
        start = data.get(params.get("start"))
        ids = data.get("id") if start is not None else None
        return make_cohort(
            data[params["time"]], self._status(data), start=start, columns=data, factors=factors, ids=ids
        )


@cache
def all_cases():
    found = []
    for path in sorted((DATA / "reference" / "clinical").glob("*.json")):
        content = json.loads(path.read_text())
        for name, case in content["cases"].items():
            params = case["params"] or {}
            found.append(Case(path.stem, name, case["method"], params, case["expected"], content.get("data")))
    return found


def cases(method):
    found = [case for case in all_cases() if case.method == method]
    assert found, f"no reference case has the method {method}"
    return found


def assert_matches(actual, expected, where="result", rtol=1e-6, atol=1e-9):
    """Every key of `expected` must be in `actual`, but those that begin with r_only_. Null matches NaN."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            if not key.startswith("r_only_"):
                assert key in actual, f"{where} lacks {key}"
                assert_matches(actual[key], value, f"{where}.{key}", rtol, atol)
    elif isinstance(expected, list) and any(isinstance(item, dict | list | str) for item in expected):
        assert len(actual) == len(expected), f"{where} has {len(actual)} entries, not {len(expected)}"
        for k, (ours, theirs) in enumerate(zip(actual, expected, strict=True)):
            assert_matches(ours, theirs, f"{where}[{k}]", rtol, atol)
    elif isinstance(expected, str) and expected not in ("Inf", "-Inf"):
        assert actual == expected, f"{where} is {actual!r}, not {expected!r}"
    else:
        ours, theirs = np.array(actual, dtype=float), np.array(expected, dtype=float)
        assert ours.shape == theirs.shape, f"{where} has the shape {ours.shape}, not {theirs.shape}"
        np.testing.assert_allclose(ours, theirs, rtol, atol, err_msg=where)


def from_r(name):
    """One of the answers that data/reference/curves.R writes."""
    return json.loads((DATA / "reference" / "curves.json").read_text())[name]


def interval(ratio):
    """An Interval, in the form of the references."""
    return {"estimate": ratio.value, "lower": ratio.lower, "upper": ratio.upper}
