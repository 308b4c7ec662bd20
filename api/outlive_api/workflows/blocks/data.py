"""The blocks that give data sets."""

from dataclasses import replace
from typing import Any

from outlive_api.workflows.blocks import settings
from outlive_api.workflows.ports import DATA, Data, Port
from outlive_api.workflows.site import BlockError, Kind, Site
from outlive_workers.cohort.stored import CohortCard
from outlive_workers.wording import counted

# A split balances what the data source predicts: the parameter of `derive_cohort` for each of its settings.
_BALANCED = {"endpoint": "endpoint", "outcome": "balance"}


def _data_source(site: Site) -> dict[str, Any]:
    chosen, stored = site.settings, site.stored("cohort")
    card = CohortCard.model_validate(stored.card, extra="ignore") if stored.card else None
    if card and chosen.endpoint not in (None, *(endpoint.name for endpoint in card.endpoints)):
        raise BlockError(f'"{stored.name}" has no endpoint "{chosen.endpoint}".', "endpoint")
    data = Data(chosen.cohort, stored.name, site.given("cohort", "steps"), site.block.id, card)
    if chosen.steps:
        name = f"{stored.name} (prepared)"
        [made] = site.start("derive_cohort", {"cohort": data.cohort, "steps": chosen.steps}, ("cohort", name))
        return {"data": replace(data, cohort=made, name=name, card=None)}
    if card and chosen.outcome not in (None, *(column.name for column in card.columns)):
        raise BlockError(f'"{stored.name}" has no column "{chosen.outcome}".', "outcome")
    return {"data": data}


def _describe_source(site: Site) -> str:
    chosen = site.settings
    steps = counted(len(chosen.steps), "step") if chosen.steps else None
    return " · ".join(filter(None, [site.stored("cohort").name, chosen.outcome or chosen.endpoint, steps]))


def _split(site: Site) -> dict[str, Any]:
    [data] = site.inputs["data"]
    names = {part: f"{data.name} ({part})" for part in ("training", "test")}
    params = {"cohort": data.cohort, **site.given(), "test_share": site.settings.test_share}
    params |= {own: data.outcome[name] for name, own in _BALANCED.items() if name in data.outcome}
    made = site.start("derive_cohort", params, *(("cohort", name) for name in names.values()))
    return {part: replace(data, cohort=id, name=names[part]) for part, id in zip(names, made, strict=True)}


DATA_SOURCE = Kind(
    "data_source",
    "Data source",
    "A cohort, and what to predict in it.",
    settings.DataSource,
    _data_source,
    outputs=[DATA],
    summary=_describe_source,
    hints={
        "outcome": {"x-advanced": False},
        **{name: {"x-advanced": False, "x-when": {"outcome": True}} for name in ("target", "control")},
    },
)
SPLIT = Kind(
    "split",
    "Split",
    "Sets patients aside for testing, at random.",
    settings.Split,
    _split,
    inputs=[DATA],
    outputs=[Port(name=part, type="data", title=part.title()) for part in ("training", "test")],
    summary=lambda site: f"{100 * site.settings.test_share:.3g}% for testing",
)
