"""The result of comparing every pair of some genes, terms, sets or diseases."""

from collections.abc import Sequence

import numpy as np

from outlive_workers.arrays import Floats
from outlive_workers.figures.similarity_map import clustered_map
from outlive_workers.result import Highlight, Result, Table, column
from outlive_workers.wording import counted


def pairs_result(similarity: Floats, names: Sequence[str], noun: str, shown: Sequence[str] = ()) -> Result:
    """What cannot be compared has NaN throughout. `shown` replaces the names wherever people read."""
    a, b = np.triu_indices(len(names), 1)
    words = dict(zip(names, shown, strict=True)) if shown else None
    values, labels, shown = similarity[a, b], np.array(names, object), shown or names
    columns = [
        column("a", noun.capitalize(), labels[a], "text", labels=words),
        column("b", f"Other {noun}", labels[b], "text", labels=words),
        column("similarity", "Similarity", values, missing="no term"),
    ]
    known = np.flatnonzero(~np.isnan(np.diag(similarity)))
    result = Result(
        headline=f"No two of the {counted(len(names), noun)} can be compared.",
        summary={"compared": len(known), "mean_similarity": None},
        tables={
            "similarity": Table(title="Similarity of each pair", columns=columns, caption="From 0 to 1.")
        },
    )
    if len(known) < 2:
        return result
    mean, best = float(np.nanmean(values)), int(np.nanargmax(values))
    closest = f"{shown[a[best]]} and {shown[b[best]]}"
    result.headline = (
        f"The {counted(len(known), noun)} have a mean similarity of {mean:.2f}; the closest are {closest} "
        f"({values[best]:.2f})."
        if len(known) > 2
        else f"The similarity of {closest} is {mean:.2f}, on a scale from 0 to 1."
    )
    result.highlights = [
        Highlight(
            label=f"{noun.capitalize()}s compared", value=f"{len(known):,}", detail=f"of {len(names):,} given"
        ),
        Highlight(label="Mean similarity", value=f"{mean:.2f}", detail="from 0 to 1"),
        Highlight(label="Closest pair", value=f"{values[best]:.2f}", detail=closest),
    ]
    result.summary["mean_similarity"] = mean
    result.figures["heat_map"] = clustered_map(
        similarity[np.ix_(known, known)], [shown[k] for k in known.tolist()], f"Similarity of the {noun}s"
    )
    return result
