"""From uploads through a proposal to a cohort, as a program does it."""

import pytest

from tests.support.imports import REFUSE, SHAPES


@pytest.mark.parametrize("shape", ["xlsx", "geo", "xena"])
def test_a_proposal_imports_unedited(client, shape):
    cohort = client.try_cohort(client.propose(*(SHAPES / shape).iterdir())["cohort"])
    assert (cohort["status"], cohort["n_samples"], cohort["n_genes"]) == ("succeeded", 60, 40)
    assert client.run("kaplan_meier", cohort=cohort["id"])["tables"]["groups"]["rows"][0]["median"] == 1396


def test_a_question_holds_the_import_until_it_is_answered(client):
    file_id = client.upload(REFUSE / "ambiguous_dates.csv")
    proposal = client.propose(file_id)
    assert proposal["cohort"] is None
    assert "day or the month first" in client.try_cohort(proposal["draft"])["error"]
    cohort = client.try_cohort(client.propose(file_id, answers={"date_order": "Day first"})["cohort"])
    assert client.run("kaplan_meier", cohort=cohort["id"])["tables"]["groups"]["rows"][0]["median"] == 1997
