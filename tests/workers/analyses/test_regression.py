"""The regression analyses: combinations of options against R, hard cases, and the saved model."""

import json
import warnings
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from outlive_workers.analyses.cox import COX
from outlive_workers.analyses.fine_gray import FINE_GRAY
from outlive_workers.analyses.neural_network import NEURAL_NETWORK
from outlive_workers.analyses.spline import SPLINE
from outlive_workers.analyses.subgroups import SUBGROUPS
from outlive_workers.errors import InputError
from outlive_workers.figures.style import FigureStyle
from outlive_workers.figures.to_plotly import render
from outlive_workers.learners.saved import read_model
from outlive_workers.stats.cox.fit import CoxData
from outlive_workers.stats.kaplan_meier import Z
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.risk_sets import risk_sets
from tests.support.analyses import make_cohort, run
from tests.support.paths import DATA
from tests.support.reference import assert_matches, clinical_data
from tests.support.regression import columns, said

R = json.loads((DATA / "reference" / "cox" / "options.json").read_text())
SIMULATED = {name: np.array(values, float) for name, values in R["data"].items()}


def simulated(delayed=False, competing=False, **more):
    status = SIMULATED["status"] if competing else SIMULATED["status"] == 1
    start = SIMULATED["entry"] if delayed else None
    return make_cohort(SIMULATED["time"], status, start=start, columns=SIMULATED | more)


def veteran(**more):
    data = clinical_data("veteran")
    return make_cohort(data["time"], data["status"], columns=data | more)


def estimates(result):
    return columns(result.tables["coefficients"])


def profile(**values):
    return {"values": [{"variable": name, "value": value} for name, value in values.items()]}


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_weights_clusters_strata_and_delayed_entry_together(ties):
    options = {"strata": "site", "weights": "w", "cluster": "family", "ties": ties, "times": [3, 9]}
    result = run(
        COX, simulated(delayed=True), terms=["x", "arm"], profiles=[profile(x=1, arm=1, site=2)], **options
    )
    predicted = columns(result.tables["predicted"])
    actual = estimates(result) | {
        "robust_score": result.tables["tests"].rows()[-1]["chisq"],
        "zph": columns(result.tables["proportional_hazards"])["chisq"],
        "concordance": [result.summary["concordance"], result.summary["concordance_se"]],
        "cumhaz": predicted["cumulative_hazard"],
        "cumhaz_se": predicted["cumulative_hazard_se"],
    }
    assert_matches(actual, R[ties])


def test_exact_ties_within_strata():
    assert_matches(
        estimates(run(COX, simulated(), terms=["x", "arm"], strata="site", ties="exact")), R["exact"]
    )


def test_offset_with_whole_weights():
    sets = risk_sets(Survival(SIMULATED["time"], SIMULATED["status"] == 1))
    weights = np.round(SIMULATED["w"] + 1)
    fit = CoxData(SIMULATED["arm"][:, None], sets, weights=weights, offset=SIMULATED["x"]).fit()
    assert_matches(
        {"coef": fit.coef[0], "se": fit.se[0], "loglik": [fit.null_loglik, fit.loglik]}, R["offset"]
    )


def test_landmark():
    assert_matches(estimates(run(COX, simulated(), terms=["x", "arm"], landmark=4)), R["landmark"])


def test_univariable_beside_multivariable():
    result = run(COX, simulated(), terms=["x", "arm"])
    both = columns(result.tables["univariable"])
    assert_matches(np.log(both["univariable_hr"]), R["univariable"])
    assert both["multivariable_hr"] == estimates(result)["hr"]


def test_fine_gray_with_strata_weights_and_clusters():
    options = {"strata": "site", "weights": "w", "cluster": "family"}
    assert_matches(
        estimates(run(FINE_GRAY, simulated(competing=True), terms=["x", "arm"], **options)), R["fine_gray"]
    )


def test_subgroups():
    result = run(SUBGROUPS, simulated(), treatment="arm", subgroups=["site"], terms=["x"])
    table, (test,) = columns(result.tables["subgroups"]), result.tables["interactions"].rows()
    assert_matches(
        {"hr": table["hr"][1:], "upper": table["hr_upper"][1:], "chisq": test["chisq"]}, R["subgroups"]
    )
    assert test["df"] == 2


def test_a_subgroup_loses_only_its_own_missing_rows_and_never_splits_equal_values():
    marker = np.where(np.arange(160) < 140, 0.0, np.arange(160))
    marker[:10] = np.nan
    result = run(SUBGROUPS, simulated(marker=marker), treatment="arm", subgroups=["marker", "site"])
    sizes = columns(result.tables["subgroups"])["n"]
    assert sizes[:3] == [160, 130, 20]
    assert sum(sizes[3:]) == 160
    assert said(result, "marker", "10 rows")


def test_spline():
    result = run(SPLINE, simulated(), marker="x", terms=["arm"])
    last = result.tables["curve"].rows()[-1]
    actual = {
        "knots": result.summary["knots"],
        "last_hr": last["hr"],
        "last_se": np.log(last["hr_upper"] / last["hr"]) / Z,
        "chisq": columns(result.tables["tests"])["chisq"],
    }
    assert_matches(actual, R["spline"])


def test_competing_events_give_no_survival_curve():
    """exp(-H) of one cause overstates its risk, so neither the result nor the saved model may offer it."""
    result = run(COX, simulated(competing=True), terms=["x"])
    assert "survival" not in columns(result.tables["predicted"])
    assert "nomogram" not in result.figures
    assert not result.artifacts[0].predicts_survival
    assert said(result, "cause-specific", "Fine-Gray")


def test_split_rows_give_the_same_model_and_robust_variance():
    time, event = SIMULATED["time"], SIMULATED["status"] == 1
    split = make_cohort(
        np.append(time / 2, time),
        np.append(0 * event, event),
        start=np.append(0 * time, time / 2),
        columns={"x": np.tile(SIMULATED["x"], 2)},
        ids=[*range(160)] * 2,
    )
    whole, halves = (run(COX, cohort, terms=["x"], robust=True) for cohort in (simulated(), split))
    assert_matches(estimates(halves), {key: estimates(whole)[key] for key in ("coef", "se")})
    assert halves.summary["flow"]["patients"] == 160


def test_repeated_events_get_robust_errors_unasked():
    time = SIMULATED["time"]
    twice = make_cohort(
        np.append(time, 2 * time),
        np.ones(320),
        start=np.append(0 * time, time),
        columns={"x": np.tile(SIMULATED["x"], 2), "id": [*range(160)] * 2},
        ids=[*range(160)] * 2,
    )
    default, clustered = (run(COX, twice, terms=["x"], **options) for options in ({}, {"cluster": "id"}))
    assert estimates(default)["se"] == estimates(clustered)["se"]
    assert said(default, "several events")


def test_the_saved_model_predicts_what_the_result_shows():
    chosen = profile(karno=70, trt=2, celltype="large")
    options = {"strata": "celltype", "categorical": ["trt"], "times": [30, 200]}
    result = run(COX, veteran(), terms=["karno", "trt"], profiles=[chosen], **options)
    saved = read_model(result.artifacts[0].export())
    patients = make_cohort(columns={"karno": [70, 70], "trt": [2, 2], "celltype": ["large", "unheard of"]})
    x = saved.model.predictors.matrix(np.empty((2, 0)), patients.columns)
    known, unknown = saved.model.survival(x, np.array([30.0, 200]))
    assert known == pytest.approx(columns(result.tables["predicted"])["survival"])
    assert (unknown > 0).all()
    assert (unknown < known).all()
    assert saved.performance[0].value == result.summary["c_index"]


def test_stepwise_is_repeated_in_each_fold():
    """Selecting among noise looks good in the training data, and must not once validated."""
    rng = np.random.default_rng(3)
    found = []
    for _ in range(4):
        noise = {f"v{k}": rng.normal(size=100) for k in range(25)}
        cohort = make_cohort(rng.exponential(size=100), np.ones(100), columns=noise)
        summary = run(COX, cohort, terms=list(noise), stepwise={"direction": "forward"}).summary
        found.append([summary["concordance"], summary["c_index"]])
    apparent, validated = np.mean(found, axis=0)
    assert apparent > 0.59
    assert validated < 0.55


def test_stepwise_keeps_what_it_is_told_to():
    for direction in ("forward", "backward", "both"):
        stepwise = {"direction": direction, "keep": ["prior"]}
        assert set(
            run(COX, veteran(), terms=["prior", "age", "karno"], stepwise=stepwise).summary["terms"]
        ) == {"prior", "karno"}


def test_the_nomogram_adds_up_to_the_model():
    result = run(
        COX,
        veteran(),
        terms=["karno", "celltype"],
        profiles=[profile(karno=60, celltype="large")],
        times=[100],
    )
    points = {(row["term"], row["value"]): row["points"] for row in result.tables["nomogram"].rows()}
    labels = [mark for mark in result.figures["nomogram"].panels[0].marks if mark.mark == "text"]
    totals, survival = labels[-2:]
    position = np.interp(
        points["karno", "60"] + points["celltype", "large"], [float(t) for t in totals.texts], totals.x
    )
    order = np.argsort(survival.x)
    shares = np.array([float(text.removesuffix("%")) / 100 for text in survival.texts])[order]
    read = np.exp(-np.exp(np.interp(position, survival.x[order], np.log(-np.log(shares)))))
    assert read == pytest.approx(result.tables["predicted"].rows()[0]["survival"])


def test_notes_say_what_to_do():
    result = run(COX, veteran(), terms=["karno", ["trt", "celltype"], "age"], times=[2000])
    assert said(result, "karno", "change with time", "strata")
    assert said(result, "also holds trt and celltype")
    assert columns(result.tables["predicted"])["survival"] == [None] * 3
    few = run(COX, veteran().take(np.arange(0, 137, 6)), terms=["karno", "celltype", "age"])
    assert said(few, "events for 5 coefficients", "fewer terms")


def test_the_headline_judges_a_term_with_its_interactions():
    """Sex's own coefficient is that of a newborn here, and says nothing of the patients."""
    lung = clinical_data("lung")
    result = run(COX, make_cohort(lung["time"], lung["status"] - 1, columns=lung), terms=[["age", "sex"]])
    assert estimates(result)["p"][1] > 0.5
    assert "sex was associated with the hazard after adjustment." in result.headline


def test_a_reference_level_without_events_is_named():
    group = np.where(SIMULATED["status"] == 0, "a", np.where(SIMULATED["arm"] == 1, "b", "c")).tolist()
    result = run(COX, simulated(group=group), terms=["group", "x"])
    assert [hr is None for hr in estimates(result)["hr"]] == [True, True, False]
    assert said(result, "reference level has no events")


def test_too_few_patients_to_validate_still_gives_a_model():
    cohort = make_cohort([1, 1, 6, 6, 8, 9], [1, 0, 1, 1, 0, 1], columns={"x": [1, 1, 1, 0, 0, 0]})
    result = run(COX, cohort, terms=["x"], ties="breslow")
    assert estimates(result)["hr"] == pytest.approx([(3 + 33**0.5) / 2])
    assert result.artifacts[0].performance == []
    assert said(result, "without cross-validation")


def test_a_large_study_gives_a_small_result_and_a_model_of_all_its_rows():
    rng, n = np.random.default_rng(1), 100_000
    x = rng.normal(size=n)
    cohort = make_cohort(rng.exponential(np.exp(-3 * x)), rng.random(n) < 0.7, columns={"x": x})
    result = run(COX, cohort, terms=["x"])
    (saved,) = result.artifacts
    assert len(result.to_bytes()) < 500_000
    assert len(saved.export()) < 1_000_000
    assert saved.training.n == n
    assert saved.model.weights.tolist() == estimates(result)["coef"]
    assert result.summary["c_index"] == pytest.approx(result.summary["concordance"], abs=0.01)
    assert "random sample" in result.tables["validation"].caption
    assert estimates(result)["p"][0] > 0


@pytest.mark.parametrize(
    ("analysis", "cohort", "params", "message"),
    [
        (COX, {}, {"terms": ["x"], "ties": "exact", "weights": "w"}, "cannot use weights"),
        (COX, {}, {"terms": [["x", "x"]]}, "twice"),
        (COX, {}, {"terms": [["x", "family"]], "categorical": ["x", "family"]}, "coefficients"),
        (COX, {}, {"terms": ["x"], "stepwise": {"keep": ["arm"]}}, "not one of the terms"),
        (COX, {}, {"terms": ["x"], "profiles": [profile(x="high")]}, "is a number"),
        (COX, {}, {"terms": ["x"], "strata": "site", "profiles": [profile(site=9)]}, "No stratum"),
        (COX, {}, {"terms": ["x"], "curves_by": "arm"}, "has only x"),
        (COX, {"one": np.ones(160)}, {"terms": ["x"], "cluster": "one"}, "many clusters"),
        (FINE_GRAY, {"delayed": True, "competing": True}, {"terms": ["x"]}, "delayed entry"),
        (SUBGROUPS, {}, {"treatment": "site", "subgroups": ["arm"], "categorical": ["site"]}, "3 levels"),
        (SPLINE, {}, {"marker": "arm"}, "2 distinct values"),
        (SPLINE, {}, {"marker": "x", "reference": 50}, "outside"),
        (NEURAL_NETWORK, {"delayed": True}, {"terms": ["x"]}, "delayed entry"),
        (NEURAL_NETWORK, {"competing": True}, {"terms": ["x"]}, "competing"),
        (NEURAL_NETWORK, {}, {"terms": ["x"], "patient": "nobody"}, "nobody"),
    ],
)
def test_refusals(analysis, cohort, params, message):
    with pytest.raises(InputError, match=message):
        run(analysis, simulated(**cohort), **params)


def test_the_network_is_compared_with_cox_and_kaplan_meier():
    result = run(
        NEURAL_NETWORK,
        veteran(),
        terms=["karno", "celltype"],
        hidden=3,
        patient="P010",
        validation={"folds": 4},
    )
    rows = {row["learner"]: row for row in result.tables["performance"].rows()}
    assert rows["kaplan_meier"]["c_index"] == 0.5
    assert (
        max(rows[name]["integrated_brier"] for name in ("neural", "cox"))
        < rows["kaplan_meier"]["integrated_brier"]
    )
    assert [saved.learner for saved in result.artifacts] == ["neural", "cox"]
    assert "P010 had the event at 42 days" in result.figures["patient"].caption
    assert "network" in result.figures


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.integers(0, 2**31))
def test_awkward_little_cohorts_give_a_result_or_a_sentence(seed):
    """Ties, time 0, constant and collinear columns, empty levels and separation, in every combination."""
    rng = np.random.default_rng(seed)
    n, pick = int(rng.choice([2, 3, 6, 12, 30])), lambda *choices: choices[rng.integers(len(choices))]
    time = rng.integers(0, pick(1, 3, 50), n).astype(float)
    x = rng.normal(size=n) * pick(1, 1e-8, 1e8)
    values = {"x": x, "twice": 2 * x, "ordered": time, "same": np.ones(n), "rare": np.arange(n) == 0}
    values |= {
        "arm": rng.integers(0, 2, n),
        "w": rng.uniform(0.1, 2, n),
        "g": rng.choice(list("abc"), n).tolist(),
    }
    start = pick(None, None, np.floor(time * rng.random(n)))
    cohort = make_cohort(time, rng.integers(0, pick(2, 2, 3), n), start=start, columns=values)
    first, second, *terms = rng.permutation(list(values)).tolist()[: rng.integers(2, 6)]
    options = {
        "strata": pick(None, None, "arm", "g"),
        "weights": pick(None, None, "w"),
        "cluster": pick(None, None, "g"),
    }
    requests = {
        COX: {
            "terms": [pick(first, [first, second]), *terms],
            "stepwise": pick(None, {}),
            "ties": pick("efron", "exact"),
        },
        FINE_GRAY: {"terms": [first, *terms], "validation": {"folds": 2}},
        SUBGROUPS: {"treatment": first, "subgroups": [second], "terms": terms},
        SPLINE: {"marker": first, "terms": terms},
    }
    for analysis, params in requests.items():
        with warnings.catch_warnings(action="error"), suppress(InputError):
            result = run(analysis, cohort, **params, **options)
            words = " ".join(
                [
                    result.headline,
                    *(h.value + h.detail for h in result.highlights),
                    *(note.text for note in result.notes),
                ]
            )
            assert not {"nan", "inf"} & set(
                words.replace(",", " ").replace(")", " ").replace(".", " ").split()
            )
            for saved in result.artifacts:
                read_model(saved.export())
            for figure in list(result.figures.values())[seed % 3 :: 3]:
                render(figure, FigureStyle())


@pytest.mark.parametrize(("age", "named"), [(9999, True), (99, False)])
def test_a_wild_value_is_named(age, named):
    lung = clinical_data("lung")
    cohort = make_cohort(lung["time"], lung["status"] == 2, columns={"age": [age, *lung["age"][1:]]})
    assert said(run(COX, cohort, terms=["age"], validation=None), "age reaches") == named
