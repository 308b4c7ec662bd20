from itertools import product
from math import factorial, prod

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from outlive_workers.stats import fisher
from outlive_workers.stats.contingency import cross_tabulate, exact_mcnemar, expected_counts, mcnemar, pearson
from outlive_workers.stats.fisher import fisher_test, one_sided_fisher
from outlive_workers.stats.odds_ratios import conditional_odds_ratio, mid_p_odds_ratio, sample_odds_ratio
from tests.support.reference import assert_matches, cases, clinical_data, from_r, interval


def odds_ratios(counts):
    methods = {
        "sample": sample_odds_ratio,
        "conditional_mle": conditional_odds_ratio,
        "mid_p": mid_p_odds_ratio,
    }
    return {name: interval(method(counts)) for name, method in methods.items()}


def tabulate(rows, columns):
    known = ~np.isnan(rows + columns)
    rows, columns = (np.unique(values[known], return_inverse=True)[1] for values in (rows, columns))
    return cross_tabulate(rows, columns, (rows.max() + 1, columns.max() + 1))


@pytest.mark.parametrize("case", cases("contingency"), ids=str)
def test_tables_match_r(case):
    counts = np.array(case.expected["counts"])
    exact = fisher_test(counts, 1)
    assert not exact.simulated
    found = {"expected": expected_counts(counts), "pearson": pearson(counts)._asdict(), "fisher_p": exact.p}
    if case.params.get("paired"):
        found["mcnemar"] = mcnemar(counts)._asdict()
    if counts.shape == (2, 2):
        found["fisher_p_less"], found["fisher_p_greater"] = one_sided_fisher(counts)
        found |= {"yates": pearson(counts, yates=True)._asdict(), "odds_ratio": odds_ratios(counts)}
        found |= {
            "mcnemar_corrected": mcnemar(counts, True)._asdict(),
            "mcnemar_exact_p": exact_mcnemar(counts),
        }
    assert_matches(found, {k: v for k, v in case.expected.items() if k not in ("rows", "columns", "counts")})


@pytest.mark.parametrize("case", cases("two_group"), ids=str)
def test_odds_ratios_of_an_event_match_r(case):
    counts = np.array(case.expected["censored_event_counts"])
    assert_matches(odds_ratios(counts), case.expected["event_odds_ratio"])


def test_fishers_test_of_larger_tables_matches_r():
    lung, mgus = clinical_data("lung"), clinical_data("mgus2")
    pairs = [
        (lung["ph.ecog"], lung["sex"]),
        (lung["ph.karno"], lung["sex"]),
        (mgus["id"][:40] % 4, mgus["age"][:40] % 5),
    ]
    assert_matches([fisher_test(tabulate(*pair), 1).p for pair in pairs], from_r("fisher"))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=9, max_size=9))
def test_fishers_test_sums_the_tables_no_likelier_than_the_observed(cells):
    counts = np.reshape(cells, (3, 3))
    rows, columns = counts.sum(axis=1).tolist(), counts.sum(axis=0).tolist()
    assume(all(rows) and all(columns))
    rarities = []
    for a, b, d, e in product(*(range(min(r, c) + 1) for r in rows[:2] for c in columns[:2])):
        top = [a, b, rows[0] - a - b, d, e, rows[1] - d - e]
        table = top + [columns[j] - top[j] - top[j + 3] for j in range(3)]
        if min(table) >= 0:
            rarities.append(prod(map(factorial, table)))
    observed = prod(map(factorial, cells))
    p = sum(1 / rarity for rarity in rarities if rarity >= observed) / sum(1 / rarity for rarity in rarities)
    assert fisher_test(counts, 1).p == pytest.approx(p, rel=1e-9)


def test_past_the_work_limit_fishers_test_is_simulated_and_says_so(monkeypatch):
    counts = np.array([[9, 4, 2], [3, 7, 5], [4, 2, 8]])
    exact = fisher_test(counts, 1)
    monkeypatch.setattr(fisher, "MOST_PARTIAL_TABLES", 10)
    simulated = fisher_test(counts, 1)
    assert (simulated.simulated, simulated.p) == (100_000, pytest.approx(exact.p, abs=0.003))
    assert fisher_test(counts, 1) == simulated


def test_a_huge_table_agrees_with_large_sample_theory_and_has_no_zero_p():
    counts = np.array([[300_000, 200_000], [100_000, 400_000]])
    for method in (conditional_odds_ratio, mid_p_odds_ratio):
        assert interval(method(counts)) == pytest.approx(interval(sample_odds_ratio(counts)), rel=1e-4)
    assert 0 < fisher_test(counts, 1).p < 1e-300
    assert 0 < pearson(counts).p < 1e-300
