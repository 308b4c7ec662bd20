"""A tiny ontology to work by hand, a made-up one to select on, and the public files."""

import json
from functools import cache

import numpy as np

from outlive_workers.readers.library import read_library_file, stored_form
from tests.support.analyses import as_source, make_cohort
from tests.support.paths import DATA, shared

# GO:1 is the root. GO:4 is a GO:2 and part of GO:3; GO:5 is a GO:3 and regulates GO:2.
TINY_OBO = b"""format-version: 1.2
data-version: releases/2020-01-01
default-namespace: biological_process
ontology: go

[Term]
id: GO:1
name: root

[Term]
id: GO:2
name: growth
alt_id: GO:20
is_a: GO:1 ! root

[Term]
id: GO:3
name: death
is_a: GO:1 {source="x"} ! root

[Term]
id: GO:4
name: both
is_a: GO:20
relationship: part_of GO:3 ! death
relationship: has_part GO:5

[Term]
id: GO:5
name: control
is_a: GO:3
relationship: negatively_regulates GO:2
relationship: part_of GO:7

[Term]
id: GO:6
name: obsolete thing
is_obsolete: true

[Term]
id: GO:7
name: function
namespace: molecular_function

[Typedef]
id: part_of
name: part of
is_a: overlaps
"""


def gaf(*rows):
    """Each row is a symbol and a term, then perhaps its evidence, qualifier and synonyms."""

    def line(symbol, term, evidence="IDA", qualifier="involved_in", synonyms=""):
        cells = ["DB", f"P{symbol}", symbol, qualifier, term, "REF", evidence, "", "P", "", synonyms]
        return "\t".join([*cells, "protein", "taxon:9606", "20200101", "DB", "", ""])

    header = ["!gaf-version: 2.2", "!date-generated: 2020-02-02T10:00"]
    return "\n".join([*header, *(line(*row) for row in rows), ""]).encode()


def read(content, name="file"):
    return read_library_file(as_source(content, name))


@cache
def public(name):
    return read(shared(f"data/go/{name}"))


@cache
def public_files():
    """Items for `run`, in the form that is quickest to read."""
    names = {"go": "go-basic.obo.gz", "gaf": "human.gaf.gz"}
    return {key: stored_form(public(name)) for key, name in names.items()}


def reference(name):
    return json.loads((DATA / "reference" / "synchronized" / f"{name}.json").read_text())


GENES = [f"G{j}" for j in range(150)]


@cache
def made_up_files():
    """A binary tree of 63 terms, one to three of them for each of GENES, and 10 sets of 15 genes."""
    rng = np.random.default_rng(0)
    terms = [f"[Term]\nid: GO:{k}\nname: term {k}\n" + f"is_a: GO:{k // 2}\n" * (k > 1) for k in range(1, 64)]
    header = "format-version: 1.2\ndata-version: 2020-01-01\ndefault-namespace: biological_process\n"
    rows = [(gene, f"GO:{k}") for gene in GENES for k in rng.integers(8, 64, rng.integers(1, 4))]
    sets = ["\t".join([f"Set {k}", f"S{k}", *GENES[15 * k : 15 * k + 15]]) for k in range(10)]
    return {"go": "\n".join([header, *terms]).encode(), "gaf": gaf(*rows), "gmt": "\n".join(sets).encode()}


def made_up_cohort(name, seed, n=60, effect=1.5, **more):
    """The first ten of GENES rise with the risk."""
    rng = np.random.default_rng(seed)
    risk, genes = rng.normal(size=n), rng.normal(size=(n, len(GENES)))
    genes[:, :10] += effect * risk[:, None]
    time = rng.exponential(np.exp(-1.5 * risk))
    given = {
        "status": rng.random(n) < 0.8,
        "columns": {"early": (time < np.median(time)) * 1},
        "gene_names": GENES,
        "ids": [f"{name}{i}" for i in range(n)],
    }
    return make_cohort(time, genes=genes, name=name, **(given | more))
