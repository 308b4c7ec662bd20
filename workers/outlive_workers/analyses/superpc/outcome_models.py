"""Fits the test patients' outcome to each predictor, alone and beside the competing ones."""

from dataclasses import dataclass

import numpy as np

from outlive_workers.analyses.superpc.workflow import Workflow
from outlive_workers.arrays import Floats
from outlive_workers.cohort.coding import Coding
from outlive_workers.learners.findings import column_names
from outlive_workers.stats.outcomes import Survival
from outlive_workers.stats.superpc.outcome_fit import Comparison, OutcomeFit, Regression, compare

_GROUP_WORDS = {2: ("Low", "High"), 3: ("Low", "Middle", "High")}


@dataclass(frozen=True)
class OutcomeModel:
    title: str
    terms: list[str]
    fit: OutcomeFit
    test: Comparison


def score_title(name: str) -> str:
    return {"score": "Combined score", "reduced": "Reduced score"}.get(
        name, name.replace("_", " ").capitalize()
    )


def group_labels(flow: Workflow) -> list[str]:
    count, noun = flow.params.groups, "risk" if isinstance(flow.outcome, Survival) else "score"
    if count in _GROUP_WORDS:
        return [f"{word} {noun}" for word in _GROUP_WORDS[count]]
    return [f"Group {k}" + {1: " (lowest)", count: " (highest)"}.get(k, "") for k in range(1, count + 1)]


def fit_models(flow: Workflow) -> dict[str, OutcomeModel]:
    regression, labels = Regression(flow.outcome), group_labels(flow)
    models: dict[str, OutcomeModel] = {}

    def add(key: str, title: str, terms: list[str], x: Floats, beyond: str | None = None) -> None:
        fit = regression.fit(x)
        smaller = models[beyond].fit if beyond else regression.clinical_only
        models[key] = OutcomeModel(title, terms, fit, compare(fit, smaller))

    values = flow.components.held_out
    components = [f"Component {k + 1}" for k in range(values.shape[1])]
    add("components", "Components together", components, values)
    for name, (_, scores) in flow.scores.items():
        title = score_title(name)
        add(name, title, [title], scores[:, None])
        lowest, *others = np.unique(flow.groups[name]).tolist()
        terms = [f"{labels[k]} against {labels[lowest].lower()}" for k in others]
        add(f"{name}_groups", f"{title} in groups", terms, 1.0 * (flow.groups[name][:, None] == others))
    if (test := flow.patients.test).terms:
        coding = Coding.learn(test.clinical, test.terms)
        clinical, names = coding.matrix(test.clinical, len(test)), column_names(coding)
        both = np.hstack([clinical, values])
        add("competing", "Competing predictors alone", names, clinical)
        add("whole", "Competing predictors and components", [*names, *components], both)
        add("added", "What the components add to them", [], both, beyond="competing")
    return models
