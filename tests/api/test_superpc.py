import polars as pl
import pytest

from outlive_workers.analyses.superpc import SUPERPC
from tests.support.analyses import make_cohort, run
from tests.support.signatures import simulate


def import_part(client, folder, name, genes, outcome):
    ids = [f"{name}{k}" for k in range(len(genes))]
    clinical, matrix = folder / f"{name}.csv", folder / f"{name}.tsv"
    pl.DataFrame({"id": ids, "time": outcome.time, "event": outcome.event.astype(int)}).write_csv(clinical)
    columns = {"gene": [f"G{j}" for j in range(genes.shape[1])], **dict(zip(ids, genes, strict=True))}
    pl.DataFrame(columns).write_csv(matrix, separator="\t")
    return client.cohort(clinical, matrix, id_column="id")


def test_a_second_cohort_serves_as_the_test_set(client, tmp_path):
    genes, outcome = simulate(150, 40, effect=1.5)
    training, test = (
        import_part(client, tmp_path, name, genes[rows], outcome.take(rows))
        for name, rows in (("a", slice(100)), ("b", slice(100, 150)))
    )
    result = client.run("superpc", cohort=training, test={"source": "cohort", "cohort": test})
    assert (result["summary"]["n_training"], result["summary"]["n_test"]) == (100, 50)
    whole = make_cohort(outcome.time, outcome.event, genes=genes, columns={"test": [0] * 100 + [1] * 50})
    expected = run(SUPERPC, whole, test={"source": "column", "column": "test", "value": 1}).summary
    for name in ("threshold", "shrinkage", "c_index", "p"):
        assert result["summary"][name] == pytest.approx(expected[name], rel=1e-9)
    assert result["figures"]["rainbow"]["data"]
