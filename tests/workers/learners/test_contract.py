"""What must hold for every registered learner, on every kind of outcome that it takes."""

import json
from dataclasses import replace

import numpy as np
import pytest

from outlive_workers.analyses.context import Context
from outlive_workers.cohort.column import Column
from outlive_workers.errors import InputError
from outlive_workers.learners.registry import LEARNERS, MODELS
from outlive_workers.stats.concordance import concordance
from outlive_workers.stats.kaplan_meier import kaplan_meier
from outlive_workers.stats.outcomes import Classes, Numbers, Survival
from outlive_workers.validation.engine import Contender, Study, run_study
from outlive_workers.validation.folds import Folds, Validation
from outlive_workers.validation.metrics import Yardstick
from tests.support.signatures import make_dataset

N, BLOCK = 90, 12
TIMES = np.array([0.0, 0.3, 1.0, 3.0, 1e6])

every_learner = pytest.mark.parametrize(
    ("learner", "kind"),
    [
        pytest.param(learner(), kind, id=f"{name}-{kind.__name__}")
        for name, learner in LEARNERS.items()
        for kind in learner.outcomes
    ],
)
survival_learners = pytest.mark.parametrize(
    "learner", [pytest.param(one(), id=name) for name, one in LEARNERS.items() if Survival in one.outcomes]
)


def planted(learner, kind=Survival, seed=0, terms=False):
    """A block of correlated genes carries the signal. A learner without genes gets it as a term."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=N)
    genes = rng.normal(size=(N, 30))
    genes[:, :BLOCK] = signal[:, None] + 0.4 * genes[:, :BLOCK]
    noisy, death, end = (
        signal + 0.4 * rng.normal(size=N),
        rng.exponential(np.exp(-1.5 * signal)),
        rng.exponential(4, N),
    )
    outcome = {
        Survival: Survival(np.minimum(death, end), death <= end),
        Classes: Classes(noisy > 0, ("a", "b")),
        Numbers: Numbers(noisy),
    }[kind]
    columns = {"age": rng.normal(60, 8, N), "stage": rng.choice(["I", "II", "III"], N)} if terms else {}
    if not learner.uses_genes:
        columns["marker"] = genes[:, 0]
    return make_dataset(genes + 8, outcome, columns=columns)


def predictions(model, data):
    x = model.predictors.matrix_of(data)
    return model.scores(x), model.survival(x, TIMES)


def assert_usable(fit, data):
    scores, survival = predictions(fit.model, data)
    assert scores.shape == (len(data),)
    assert np.isfinite(scores).all()
    assert set(fit.selected) <= set(fit.model.predictors.positions)
    if isinstance(data.outcome, Survival):
        assert survival.shape == (len(data), len(TIMES))
        assert ((survival >= 0) & (survival <= 1)).all()
        assert (np.diff(survival) <= 1e-12).all()


@every_learner
def test_the_same_seed_gives_the_same_model_and_it_survives_json(learner, kind):
    data, new = (
        planted(learner, kind, terms=kind is not Classes),
        planted(learner, kind, 1, kind is not Classes),
    )
    data.genes.flags.writeable = False
    fit = learner.fit(data, 7, explain=True)
    text = fit.model.model_dump_json()
    assert learner.fit(data, 7).model.model_dump_json() == text
    copy = MODELS[json.loads(text)["kind"]].model_validate(json.loads(text))
    for ours, theirs in zip(predictions(fit.model, new), predictions(copy, new), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert_usable(fit, new)


@every_learner
def test_a_higher_score_is_a_higher_risk_whoever_else_is_scored(learner, kind):
    model, new = learner.fit(planted(learner, kind), 1).model, planted(learner, kind, 1)
    scores, _ = predictions(model, new)
    assert concordance(new.outcome, scores).c > 0.68
    np.testing.assert_allclose(predictions(model, new.take(np.array([5])))[0], scores[5], atol=1e-12)


@every_learner
def test_changing_held_out_outcomes_changes_no_held_out_score(learner, kind):
    data, own = planted(learner, kind), Column("fold", np.arange(N) % 2 * 1.0)
    folds = Folds(Validation(fold_column="fold"), data, 1, own)
    rows = np.arange(N)
    rows[::2] = rows[::2][::-1]

    def by_fold(outcome):
        contender = Contender("it", "It", learner, final=False)
        study = Study(replace(data, outcome=outcome), [contender], folds, Yardstick.of(outcome), 1)
        return [fold.scores for fold in run_study(study, Context({}).map)[0].held_out]

    before, after = by_fold(data.outcome), by_fold(data.outcome.take(rows))
    np.testing.assert_array_equal(before[0], after[0])
    assert not np.array_equal(before[1], after[1])


@every_learner
def test_constant_and_missing_genes(learner, kind):
    data = planted(learner, kind)
    data.genes[:, -1], data.genes[:, -2], data.genes[::7, 1] = 0.1, np.nan, np.nan
    fit = learner.fit(data, 1, explain=True)
    assert_usable(fit, data)
    assert not {28, 29} & set(fit.selected)


@survival_learners
def test_times_of_zero_and_heavy_ties(learner):
    data = planted(learner)
    time = np.minimum(np.floor(3 * data.outcome.time), 3)
    assert (data.outcome.event & (time == 0)).sum() > 5
    data = replace(data, outcome=replace(data.outcome, time=time))
    fit = learner.fit(data, 1, explain=True)
    assert_usable(fit, data)
    scores, survival = predictions(fit.model, data)
    assert concordance(data.outcome, scores).c > 0.68
    # Had the deaths at time 0 been dropped, far more would seem to survive.
    assert survival[:, 2].mean() == pytest.approx(kaplan_meier(data.outcome).at(TIMES)[2], abs=0.1)


@survival_learners
def test_nothing_to_select_still_scores(learner):
    data = planted(learner)
    flat = {name: replace(column, values=np.ones(N)) for name, column in data.clinical.items()}
    data = replace(data, genes=np.ones_like(data.genes), clinical=flat)
    fit = learner.fit(data, 1, explain=True)
    assert_usable(fit, data)
    assert np.ptp(predictions(fit.model, data)[0]) == 0


@survival_learners
def test_delayed_entry_is_honoured_or_refused(learner):
    data = planted(learner)
    start = data.outcome.time * np.random.default_rng(1).random(N)
    late = replace(data, outcome=replace(data.outcome, start=start))
    if learner.honours_delayed_entry:
        curves = [predictions(learner.fit(one, 1).model, data)[1] for one in (data, late)]
        assert curves[1].mean() < curves[0].mean() - 0.01
    else:
        with pytest.raises(InputError, match="delayed entry"):
            learner.check(late)


@survival_learners
def test_competing_events_are_honoured_or_refused(learner):
    data = planted(learner)
    competing = replace(data, outcome=replace(data.outcome, competing=~data.outcome.event))
    if learner.honours_competing_events:
        # Curves that took competing events for censoring would overstate the risk.
        curves = [predictions(learner.fit(one, 1).model, data)[1] for one in (data, competing)]
        assert curves[1] is None or curves[1].mean() > curves[0].mean()
    else:
        with pytest.raises(InputError, match="competing events"):
            learner.check(competing)
