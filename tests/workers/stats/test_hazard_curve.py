import numpy as np
import pytest

from outlive_workers.stats.hazard import default_end, hazard_histogram, smooth_hazard
from outlive_workers.stats.kaplan_meier import curves_by_group, kaplan_meier
from outlive_workers.stats.outcomes import Survival
from tests.support.reference import assert_matches, cases


@pytest.mark.parametrize("case", cases("hazard"), ids=str)
def test_hazards_match_muhaz(case):
    params, outcome, codes = case.params, case.survival(), case.codes("group")
    curves = [kaplan_meier(outcome)] if codes is None else curves_by_group(outcome, codes)
    for curve, expected in zip(curves, case.expected["groups"], strict=True):
        end = min(params.get("max_time") or default_end(curve), curve.times[-1])
        smooth = smooth_hazard(curve, params["bandwidth"], end, params["boundary"])
        bins = hazard_histogram(curve.outcome, params.get("bin_width"))
        lower, upper = smooth.limits()
        found = {
            "max_time": end,
            "peak": {"time": smooth.times[smooth.peak], "hazard": smooth.hazard[smooth.peak]},
            "curve": {
                "time": smooth.times,
                "hazard": smooth.hazard,
                "se": smooth.se,
                "lower": lower,
                "upper": upper,
            },
            "histogram": {
                **vars(bins),
                "hazard": bins.hazard,
                "at_risk": curve.number_at_risk(bins.cuts[:-1]),
            },
        }
        assert_matches(found, {key: value for key, value in expected.items() if key != "group"})


def test_a_constant_hazard_is_recovered_under_delayed_entry():
    rng = np.random.default_rng(1)
    start = rng.uniform(50, 70, 100_000)
    start[:20_000] = 50
    outcome = Survival(start + rng.exponential(10, len(start)), np.ones(len(start), bool), start)
    smooth = smooth_hazard(kaplan_meier(outcome), 5, 80)
    assert smooth.times[0] == 50
    assert smooth.hazard == pytest.approx(0.1, rel=0.08)
    assert hazard_histogram(outcome, 10).hazard[:3] == pytest.approx(0.1, rel=0.03)
