from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from outlive_workers.analyses.classification import CLASSIFICATION
from outlive_workers.analyses.external_validation import EXTERNAL_VALIDATION
from outlive_workers.analyses.predict import PREDICT
from outlive_workers.analyses.signature import SIGNATURE
from outlive_workers.analyses.vote import VOTE
from outlive_workers.errors import InputError
from outlive_workers.learners.pd import Pd, PdSvm
from outlive_workers.learners.saved import read_model
from outlive_workers.learners.svm import Svm
from outlive_workers.stats.outcomes import Classes
from tests.support.analyses import make_cohort, run
from tests.support.patterns import CLASS, GOLUB_FILTERS, golub, planted_values, two_classes
from tests.support.signatures import make_dataset

NAMES = ["svm", "pd", "pd_svm"]
CLASSES = Classes(np.arange(40) < 12, ("control", "case"))


def cohort_of(seed):
    return two_classes(planted_values(seed), 12, ids=[f"{seed}-{i}" for i in range(40)], name=f"Set {seed}")


def train(cohort, *learners, phenotype=CLASS):
    return run(CLASSIFICATION, cohort, phenotype=phenotype, learners=learners, validation=None).artifacts


def predict(model, cohort):
    return run(PREDICT, cohort, {"model": model}, model="model")


def vote(models, cohort, **params):
    items = {f"m{k}": model for k, model in enumerate(models)}
    return run(VOTE, cohort, items, models=list(items), **params)


def values(result, name, table="scores"):
    return [row[name] for row in result.tables[table].rows()]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(("kernel", "theirs"), [("linear", "linear"), ("polynomial", "poly"), ("rbf", "rbf")])
def test_the_svm_scores_as_scikit_learn_does(kernel, theirs, log):
    ages = np.random.default_rng(5).normal(60, 9, (2, 40))
    raw = [planted_values(seed) for seed in (0, 1)]
    old, new = (make_dataset(x, CLASSES, columns={"age": age}) for x, age in zip(raw, ages, strict=True))
    model = Svm(kernel=kernel, cost=0.5, degree=2, log=log, floor=7).fit(old, 1).model
    x, unseen = (
        np.c_[np.log2(np.maximum(v, 7)) if log else v, age] for v, age in zip(raw, ages, strict=True)
    )
    mean, sd = x.mean(axis=0), x.std(axis=0, ddof=1)
    oracle = SVC(kernel=theirs, C=0.5, degree=2, coef0=1, gamma="auto").fit((x - mean) / sd, CLASSES.target)
    scores = model.scores(model.predictors.matrix_of(new))
    np.testing.assert_allclose(scores, oracle.decision_function((unseen - mean) / sd), atol=1e-6)


@pytest.mark.parametrize("filters", [{}, GOLUB_FILTERS], ids=["defaults", "filtered"])
def test_each_classifier_calls_at_least_31_of_golubs_34_test_samples(filters):
    learners = [{"name": name, **filters} for name in NAMES]
    models = run(SIGNATURE, golub(), outcome="AML", learners=learners, validation=None).artifacts
    results = [predict(model, golub("test")) for model in models]
    if filters:
        assert [round(result.summary["auc"], 3) for result in results] == [0.989, 0.996, 0.996]
    for result in [*results, vote(models, golub("test"))]:
        assert sum(values(result, "correct")) == result.summary["correct"] >= 31
        assert result.summary["n_known"] == 34
        aml, other = result.tables["confusion"].rows()
        assert aml["called_target"] + other["called_control"] == result.summary["correct"]
        assert "roc" in result.figures
        assert not any("optimistic" in note.text for note in result.notes)


@pytest.mark.parametrize("validation", [{"folds": 4}, {"leave_one_out": True}])
def test_cross_validation_shows_the_confusion_matrix_roc_curve_and_calls(validation):
    learners = [{"name": "svm", "top_genes": 8}, *({"name": n, "permutations": 19} for n in NAMES[1:])]
    result = run(CLASSIFICATION, cohort_of(0), phenotype=CLASS, learners=learners, validation=validation)
    assert values(result, "call") == values(result, "observed") == (["case"] * 12 + ["control"] * 28) * 3
    assert values(result, "called_target", "confusion") == [12, 0] * 3
    assert len(result.figures["roc"].panels[0].marks) == 1 + 3
    assert [model.learner for model in result.artifacts] == NAMES


def test_fisher_selection_does_not_leak_into_the_folds():
    """Chosen once on all samples, 20 of 3,000 noise genes would part the classes almost perfectly."""
    cohort = two_classes(np.random.default_rng(0).normal(size=(60, 3000)), 30)
    result = run(CLASSIFICATION, cohort, phenotype=CLASS, learners=[{"name": "svm", "top_genes": 20}])
    assert result.summary["accuracy"] < 0.7


@pytest.mark.parametrize("learner", [Pd(), PdSvm()], ids=NAMES[1:])
def test_without_a_significant_pattern_the_majority_is_called(learner):
    data = make_dataset(planted_values()[:, 8:], CLASSES)
    fit = learner.fit(data, 1)
    assert set(fit.model.scores(fit.model.predictors.matrix_of(data))) == {12 / 40 - 0.5}
    assert 'Every sample is called "control"' in fit.notes[-1].text


@pytest.mark.parametrize("learner", [{"name": "pd"}, {"name": "svm", "kernel": "rbf"}, {"name": "pd_svm"}])
def test_a_downloaded_hypothesis_gives_the_same_scores(learner):
    (model,) = train(cohort_of(0), {**learner, "log": True, "floor": 1})
    assert model.card()["holds_patient_values"] == (learner["name"] != "pd_svm")
    scores = [values(predict(one, cohort_of(1)), "score") for one in (model, read_model(model.export()))]
    assert scores[0] == scores[1]


def test_known_classes_are_optional_and_training_samples_are_flagged():
    (model,) = train(cohort_of(0), {"name": "svm"})
    assert "40 of 40 samples were trained on" in predict(model, cohort_of(0)).notes[0].text
    for cohort in (replace(cohort_of(1), columns={}), cohort_of(1).take(np.arange(3))):
        result = predict(model, cohort)
        assert values(result, "call")[0] == "case"
        assert "confusion" not in result.tables


def test_a_classifier_of_survival_past_a_time_is_judged_in_another_unit():
    years, status = np.r_[[2.0] * 12, 3, 3, [8] * 26], [1] * 12 + [0] * 28
    old = make_cohort(years, status, genes=planted_values(), unit="years")
    new = make_cohort(12 * years, status, genes=planted_values(1), unit="months", ids=range(40))
    (model,) = train(old, {"name": "svm", "top_genes": 8}, phenotype={"survival_past": 5})
    result = predict(model, new)
    assert (
        values(result, "observed") == ["Event by 5 years"] * 12 + [None] * 2 + ["Event-free at 5 years"] * 26
    )
    assert result.summary["correct"] == 38
    judged = run(EXTERNAL_VALIDATION, items={"m": model, "c": new}, model="m", cohorts=["c"], resamples=100)
    assert (judged.summary["n"], judged.summary["accuracy"]) == (38, 1)


def test_votes_are_weighted_and_a_tie_is_undecided():
    learner, new = {"name": "svm", "top_genes": 8}, cohort_of(1)
    (right,) = train(cohort_of(0), learner)
    (turned,) = train(cohort_of(0), learner, phenotype={"column": "class", "target": "control"})
    mirrored = two_classes(planted_values()[::-1], 28)
    (wrong,) = train(mirrored, learner)
    assert vote([right, turned], new).summary["correct"] == 40
    assert values(vote([right, wrong], new, weights=[3, 1]), "share") == [0.75] * 12 + [0.25] * 28
    tied = vote([right, turned, wrong], new, weights=[0.1, 0.2, 0.3])
    assert set(values(tied, "call")) == {"undecided"}
    assert "confusion" not in tied.tables


def test_voters_need_one_phenotype_and_their_genes():
    cohort, learner = cohort_of(0), {"name": "svm", "top_genes": 8}
    other = replace(cohort, columns={"other": replace(cohort.columns["class"], name="other")})
    models = [*train(cohort, learner), *train(other, learner, phenotype={"column": "other"})]
    with pytest.raises(InputError, match="one phenotype"):
        vote(models, cohort)
    with pytest.raises(InputError, match="lacks 8 of the model's 8 genes"):
        vote(models[:1] * 2, two_classes(planted_values(), gene_names=[f"x{j}" for j in range(60)]))


@pytest.mark.parametrize("learner", [Svm(log=True), Pd(log=True)], ids=NAMES[:2])
def test_a_gene_that_only_touches_the_floor_does_not_vary(learner):
    """Centring and uncentring left 20 a rounding error above the floor, which z-scores made a huge weight."""
    rng = np.random.default_rng(0)
    faint = rng.integers(-900, 20, (40, 300)).astype(float)
    faint[rng.integers(40, size=300), np.arange(300)] = 20
    data = make_dataset(np.c_[2 ** planted_values(), faint], CLASSES)
    assert learner.prepare(data).positions.tolist() == [*range(60)]


def test_leave_one_out_without_a_pattern_has_an_auc_of_a_half():
    """The majority's share is lower without a sample of it, which once ranked every pair the wrong way."""
    cohort = two_classes(np.random.default_rng(0).normal(size=(20, 30)), 8)
    learners = [{"name": "pd", "min_genes": 30, "permutations": 0}]
    result = run(
        CLASSIFICATION, cohort, phenotype=CLASS, learners=learners, validation={"leave_one_out": True}
    )
    assert (result.summary["auc"], result.summary["accuracy"]) == (0.5, pytest.approx(0.6))
    curve = result.figures["roc"].panels[0].marks[-1]
    np.testing.assert_array_equal(curve.x, curve.y)


def test_a_class_that_stands_in_for_the_control_is_named():
    """Samples of a class that the model had never met were silently shown as true controls."""
    (model,) = train(cohort_of(0), {"name": "svm"})
    columns = {"class": ["case"] * 12 + ["benign"] * 28}
    other = make_cohort(columns=columns, genes=planted_values(1), ids=range(40))
    said = 'The model\'s control is "control". In "Test", "benign" counted as that class.'
    assert said in [note.text for note in predict(model, other).notes]
    assert not any("counted as" in note.text for note in predict(model, cohort_of(1)).notes)
