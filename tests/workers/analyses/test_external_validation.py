from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.analyses import cox
from outlive_workers.analyses.external_validation import EXTERNAL_VALIDATION
from outlive_workers.analyses.predict import PREDICT
from outlive_workers.analyses.score_evaluation import SCORE_EVALUATION
from outlive_workers.cohort.cohort import Expression
from outlive_workers.errors import InputError
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.outcomes import Survival
from outlive_workers.validation.published import PublishedSignature, published_model
from tests.support.analyses import make_cohort, public_cohort, run
from tests.support.models import assert_matches_metrics, fit_model, gene_cohort, notes_of, values_of
from tests.support.reference import cases, load_data

COX, RIDGE = {"name": "cox"}, {"name": "ridge"}


def validate(model, *cohorts, items=None, **params):
    named = {f"c{k}": cohort for k, cohort in enumerate(cohorts)}
    items = {"m": model, **named, **(items or {})}
    return run(EXTERNAL_VALIDATION, None, items, model="m", cohorts=list(named), resamples=100, **params)


def with_genes(cohort, values=None, names=None):
    matrix = cohort.expression
    return replace(
        cohort,
        expression=Expression(tuple(names or matrix.genes), matrix.values if values is None else values),
    )


def evaluated_cohort(case):
    if "test_data" not in case.params:
        return case.cohort()
    data = load_data(case.params["test_data"])
    return make_cohort(data["rfstime"], data["status"], columns=data, name="gbsg")


@pytest.fixture(scope="module")
def model():
    return fit_model(gene_cohort(200), RIDGE, {"folds": 5})


@pytest.fixture(scope="module")
def new():
    return gene_cohort(100, seed=1)


@pytest.fixture(scope="module")
def plain(model, new):
    return validate(model, new)


@pytest.mark.parametrize("case", cases("metrics"), ids=str)
def test_a_cox_model_matches_r(case):
    """Both cohorts number their patients from 1, and nobody in gbsg may be taken for a training patient."""
    p = case.params
    result = validate(
        fit_model(case.cohort(), COX, terms=p["terms"]),
        evaluated_cohort(case),
        keep_training_patients="test_data" not in p,
        times=p["at"],
        **{name: p[name] for name in ("horizon", "grid", "calibration_groups")},
    )
    assert_matches_metrics(
        result.summary, {name: t.rows() for name, t in result.tables.items()}, case.expected
    )
    width = result.summary["c_index_upper"] - result.summary["c_index_lower"]
    assert width == pytest.approx(2 * 1.96 * case.expected["harrell"]["se"], rel=0.25)


def test_a_column_is_judged_exactly_as_given():
    case = next(case for case in cases("metrics") if "test_data" in case.params)
    expected, gbsg = case.expected, evaluated_cohort(case).endpoint()
    columns = {**expected["inputs"], "negated": [-v for v in expected["inputs"]["linear_predictor"]]}
    cohort = make_cohort(gbsg.time, gbsg.status, columns=columns)

    def summary(score, **params):
        return run(SCORE_EVALUATION, cohort, score=score, horizon=1825, resamples=100, **params).summary

    found = summary("linear_predictor")
    assert (found["c_index"], found["auc"]) == pytest.approx((expected["harrell"]["c"], expected["auc"][2]))
    assert found["calibration_slope"] == pytest.approx(expected["calibration"]["slope"])
    assert "brier" not in found
    assert summary("negated")["c_index"] == pytest.approx(1 - expected["harrell"]["c"])
    assert summary("risk_at_horizon", is_risk=True)["brier"] == pytest.approx(expected["brier"][2])


def test_follow_up_that_outlasts_the_training_data():
    data = load_data({"file": "inputs/cases/longer_follow_up.csv"})
    whole = make_cohort(data["time"], data["status"], columns={"MKI67": data["MKI67"]}, ids=data["id"])
    train, test = (whole.take(data["set"] == part) for part in ("train", "test"))
    model = fit_model(train, COX, terms=["MKI67"])
    result = validate(model, test, horizon=730, times=[1500])
    assert (result.summary["c_index"], result.summary["auc"]) == pytest.approx((0.560472, 0.652778), abs=5e-7)
    assert [value is None for value in values_of(result.tables["times"], "brier")] == [False, True]
    assert "past 900 days are unsupported" in notes_of(result)
    assert validate(model, test, horizon=1500).summary["brier"] is None
    predicted = run(PREDICT, test, {"m": model}, model="m", times=[730, 901]).tables["scores"]
    assert set(values_of(predicted, "survival_2")) == {None}


def test_groups_are_cut_at_the_models_own_points(model, new, plain):
    scores = np.array(values_of(run(PREDICT, new, {"m": model}, model="m").tables["scores"], "score"))
    high = int((scores >= model.cuts[2][0]).sum())
    assert values_of(plain.tables["risk_groups"], "n") == [100 - high, high]
    alone = run(PREDICT, replace(new.take(np.array([7])), endpoints=()), {"m": model}, model="m")
    assert values_of(alone.tables["scores"], "score") == [scores[7]]


def test_units_are_converted_and_never_guessed(model, plain):
    in_months = validate(model, gene_cohort(100, seed=1, time_factor=12, unit="months"))
    assert in_months.summary["brier"] == pytest.approx(plain.summary["brier"])
    assert "time units differ" in notes_of(in_months)
    unknown = gene_cohort(100, seed=1, unit=None)
    assert "brier" not in validate(model, unknown).summary
    assert validate(model, unknown, same_unit=True).summary["brier"] == plain.summary["brier"]


@pytest.mark.parametrize("rescale", [lambda x: 2**x, lambda x: x - 5, lambda x: 5 + (x - 5) / 4])
def test_another_scale_is_refused_until_it_is_mapped(model, new, plain, rescale):
    other = with_genes(new, rescale(new.expression.values))
    with pytest.raises(InputError, match=r"another scale.*scale: map"):
        validate(model, other)
    assert validate(model, other, scale="map").summary["c_index"] == pytest.approx(
        plain.summary["c_index"], abs=0.03
    )


def test_mapping_restores_the_training_scale_and_not_z_scores():
    spread = np.linspace(0.5, 3, 20)
    train, new = (with_genes(c, c.expression.values * spread) for c in (gene_cohort(), gene_cohort(seed=1)))
    model, foreign = fit_model(train, RIDGE), with_genes(new, new.expression.values / spread**2 - 3)
    mapped, native = (
        values_of(run(PREDICT, cohort, {"m": model}, model="m", scale=scale).tables["scores"], "score")
        for cohort, scale in ((foreign, "map"), (new, "check"))
    )
    assert mapped == pytest.approx(native)


def test_a_clinical_number_in_another_unit_is_refused(new):
    model = fit_model(gene_cohort(), COX, terms=["age", "g0"])
    months = gene_cohort(100, seed=1, columns={"age": new.columns["age"].values * 12})
    with pytest.raises(InputError, match='"age" runs from'):
        validate(model, months)
    assert "extrapolates" in notes_of(validate(model, months, extrapolate=True))
    with pytest.raises(InputError, match='needs "age"'):
        validate(model, replace(new, columns={}))


def test_a_flag_coded_1_and_2_is_not_read_as_0_and_1():
    model = fit_model(gene_cohort(columns={"sex": [0, 1] * 60}), COX, terms=["sex"])
    with pytest.raises(InputError, match='"sex" runs from 1 to 2'):
        validate(model, gene_cohort(seed=1, columns={"sex": [1, 2] * 60}))


def test_a_stratified_model_is_judged_within_strata_and_from_its_landmark(new):
    settings = {"terms": ["g0", "stage"], "landmark": 0.1}
    learner = {"name": "cox", "strata": "stage"}
    result = validate(
        fit_model(gene_cohort(), learner, **settings), gene_cohort(100, seed=1, time_factor=12, unit="months")
    )
    later = new.take(new.endpoint().time > 0.1)
    outcome = Survival(later.endpoint().time, later.endpoint().status == 1)
    expected = concordance(outcome, later.variable("g0").values, strata=later.columns["stage"].factor()[0])
    assert (result.summary["n"], result.summary["c_index"]) == (len(later), pytest.approx(expected.c))
    curves = [mark for mark in result.figures["roc"].panels[0].marks if "AUC" in mark.name]
    assert curves
    assert [np.trapezoid(line.y, line.x) for line in curves] == pytest.approx(
        values_of(result.tables["times"], "auc")
    )


def test_competing_events_get_incidence_curves_and_no_brier_score():
    def competing(seed):
        cohort = gene_cohort(seed=seed)
        status = np.where(np.arange(120) % 4, cohort.endpoint().status, 2)
        return make_cohort(cohort.endpoint().time, status, genes=cohort.expression.values)

    result = validate(fit_model(competing(0), COX, {"folds": 3}, terms=["g0"]), competing(1))
    assert result.figures["risk_groups"].panels[0].y.label == "Cumulative incidence"
    assert "brier" not in result.summary


def test_a_large_cohorts_interval_is_scaled_to_its_size():
    rng = np.random.default_rng(0)
    score = rng.normal(size=40_000)
    cohort = make_cohort(rng.exponential(np.exp(-score)), rng.random(40_000) < 0.7, columns={"s": score})
    result = run(SCORE_EVALUATION, cohort, score="s", resamples=100)
    width = result.summary["c_index_upper"] - result.summary["c_index_lower"]
    assert width == pytest.approx(2 * 1.96 * result.summary["c_index_se"], rel=0.25)
    assert len(result.figures["roc"].panels[0].marks[-1].x) <= 2000


def test_genes_match_by_name_version_and_alias():
    names = [f"ENSG{j:011}" for j in range(20)]
    model = fit_model(gene_cohort(gene_names=[f"{name}.4" for name in names]), RIDGE)
    new = gene_cohort(seed=1, gene_names=[f"{name}.4" for name in names])
    renamed = with_genes(new, new.expression.values[:, ::-1], [*(f"{n}.9" for n in names[:0:-1]), "TP53"])
    with pytest.raises(
        InputError, match=r"lacks 1 of the model's 20 genes \(ENSG00000000000.4\).*correlate only"
    ):
        validate(model, renamed)
    found = validate(model, renamed, items={"a": f"id\tsymbol\n{names[0]}\tTP53\n".encode()}, aliases="a")
    assert found.summary["c_index"] == validate(model, new).summary["c_index"]


def test_a_minor_gene_may_be_missing_and_is_reported(model, new):
    result = validate(model, with_genes(new, names=[*new.expression.genes[:-1], "other"]))
    assert values_of(result.tables["missing_genes"], "gene") == ["g19"]
    assert result.summary["n"] == 100


def test_training_patients_are_left_out_even_under_other_ids(model, new, plain):
    train = gene_cohort(200)
    time, status = (
        np.append(getattr(train.endpoint(), n)[:15], getattr(new.endpoint(), n)) for n in ("time", "status")
    )
    genes = np.vstack([train.expression.values[:15], new.expression.values])
    result = validate(model, make_cohort(time, status, genes=genes, unit="years"))
    assert result.summary["c_index"] == plain.summary["c_index"]
    assert result.summary["flow"]["dropped"] == [
        {"reason": "a patient of the model's training data", "rows": 15}
    ]
    renormalised = with_genes(train, train.expression.values + 0.01)
    with pytest.raises(InputError, match="trained on all the patients"):
        validate(model, renormalised)
    assert "optimistic" in notes_of(validate(model, train, keep_training_patients=True))


def test_a_model_that_remembers_a_sample_does_not_pass_the_rest_off_as_new():
    """The 20,000 rows that it knew were left out, and the other training rows were called a validation."""
    large = gene_cohort(41_000, 2, seed=5)
    (saved,) = run(cox.COX, large, terms=["age"], validation=None).artifacts
    assert len(saved.fingerprints) < 2 * len(large)
    with pytest.raises(InputError, match="cannot all be left out"):
        validate(saved, large)
    assert validate(saved, gene_cohort(seed=6)).summary["n"] == 120


def test_chance_matches_of_coarse_data_are_no_overlap():
    def coarse(seed):
        rng = np.random.default_rng(seed)
        return make_cohort(
            rng.integers(1, 24, 300), rng.integers(0, 2, 300), columns={"sex": rng.integers(0, 2, 300)}
        )

    assert validate(fit_model(coarse(0), COX, terms=["sex"]), coarse(1)).summary["n"] == 300


def test_three_cohorts_are_pooled_and_their_differences_are_said(model, new, plain):
    other = gene_cohort(80, seed=2, sampled_by_outcome=True)
    other = replace(other, endpoints=(replace(other.endpoint(), name="relapse"),))
    result = validate(model, new, other, gene_cohort(80, seed=3, time_factor=365.25, unit="days"))
    each = values_of(result.tables["performance"], "c_index")
    assert each[0] == plain.summary["c_index"]
    assert min(each) < result.summary["pooled"]["value"] < max(each)
    assert [value is None for value in values_of(result.tables["performance"], "brier")] == [
        False,
        True,
        False,
    ]
    assert result.summary["cohort_ids"] == ["c0", "c1", "c2"]
    for said in ("endpoints differ", "units differ", "sampled by their outcome"):
        assert said in notes_of(result)
    assert validate(model, new, other).summary["pooled"] is None


def test_a_published_signature_is_validated(new):
    genes = [{"gene": "g0", "weight": 1}, {"gene": "g1", "weight": -1}]
    result = validate(published_model(PublishedSignature(name="Two genes", genes=genes)), new)
    score = new.variable("g0").values - new.variable("g1").values
    direct = run(SCORE_EVALUATION, gene_cohort(100, seed=1, columns={"s": score}), score="s", resamples=100)
    assert result.summary["c_index"] == direct.summary["c_index"] > 0.7


def test_a_model_of_a_number():
    train, new = (
        gene_cohort(seed=s, columns={"y": gene_cohort(seed=s).variable("g0").values}) for s in (0, 1)
    )
    result = validate(fit_model(train, {"name": "superpc"}, outcome="y"), new)
    assert result.summary["r_squared"] == pytest.approx(1 - result.summary["rmse"] ** 2)
    assert result.summary["c_index_lower"] > 0.5


def test_the_validation_set_of_signs():
    cohort = public_cohort("data/dlbcl")
    result = validate(
        fit_model(cohort.take(np.arange(160)), RIDGE, {"folds": 3}), cohort.take(np.arange(160, 240))
    )
    assert (result.summary["n"], result.summary["events"]) == (80, 50)
    assert result.summary["c_index"] > 0.58
