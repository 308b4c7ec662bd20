"""Gene signatures: any learners, validated on the same folds, each saved as a model."""

from typing import Any

import numpy as np
from pydantic import Field, model_validator

from outlive_workers.analyses.base import Analysis
from outlive_workers.analyses.context import Context
from outlive_workers.analyses.inputs import OutcomeParams
from outlive_workers.analyses.modelling import details, stability, tables, verdict, words
from outlive_workers.analyses.modelling.aliases import AliasFile, keep_shared_genes, load_aliases
from outlive_workers.analyses.modelling.figures import comparison_figure, diagnostics
from outlive_workers.analyses.modelling.genes import genes_table, terms_table
from outlive_workers.analyses.modelling.saving import plan_study, save_model
from outlive_workers.analyses.modelling.training import (
    Horizon,
    Terms,
    default_learner,
    describe_data,
    load_training,
    name_contenders,
)
from outlive_workers.analyses.selection import Selection
from outlive_workers.errors import InputError
from outlive_workers.learners.registry import AnyLearner
from outlive_workers.learners.ridge import Ridge
from outlive_workers.options import CohortId, Seed
from outlive_workers.result import Highlight, Result, Table, column, info, warning
from outlive_workers.validation.engine import Findings, Study, run_study
from outlive_workers.validation.final import Final
from outlive_workers.validation.folds import Validation
from outlive_workers.validation.performance import Performance
from outlive_workers.wording import counted, listed

MOST_SCORES = 5_000_000


class Params(OutcomeParams):
    learners: list[AnyLearner] = Field(
        [Ridge()],
        max_length=20,
        title="Learners",
        description="Each is validated on the same folds, and saved as a model.",
    )
    terms: Terms = []
    validation: Validation | None = Field(Validation(), title="Cross-validation")
    horizon: Horizon = None
    shared_with: list[CohortId] = Field(
        [],
        max_length=20,
        title="Use only genes shared with",
        description="Cohorts in which the model is to be validated later. Only their gene names are used.",
    )
    aliases: AliasFile = None
    seed: Seed = 1

    @model_validator(mode="before")
    @classmethod
    def _default_suits_the_outcome(cls, given: Any) -> Any:
        """No learners stands for the default one, which depends on the data."""
        return {"learners": [], **given} if isinstance(given, dict) else given


def run(params: Params, context: Context) -> Result:
    selection, data = load_training(params, context, params.terms, params.learners, params.validation)
    notes, sharing = list(selection.notes), ""
    if params.shared_with and data.gene_names:
        aliases = load_aliases(params.aliases, context)
        data, note = keep_shared_genes(data, selection.source.history, params.shared_with, aliases, context)
        notes, sharing = [*notes, note], f"{note.text} "
    contenders = name_contenders(params.learners or [default_learner(data)])
    if params.validation and len(data) * len(contenders) * params.validation.repeats > MOST_SCORES:
        raise InputError(f"This would give over {MOST_SCORES:,} scores. Use fewer repeats or learners.")
    study = plan_study(selection, data, contenders, params.validation, params.seed, params.horizon)
    findings = run_study(study, context.map)
    finals = [one.final for one in findings if one.final]
    if all(final.refusal for final in finals):
        raise InputError(finals[0].refusal)

    performances = [Performance(study, one) for one in findings] if study.folds else []
    result = _validated(performances, selection) if performances else _unvalidated(study, findings, selection)
    result.notes = [*notes, *result.notes]
    result.gene_universes = {"": list(data.gene_names)}
    for k, (one, final) in enumerate(zip(findings, finals, strict=True)):
        performance = performances[k] if performances else None
        _add_learner(result, study, one, final, performance, selection)
        if not final.refusal:
            result.artifacts.append(
                save_model(selection, study, one.contender, final, performance, params.outcome)
            )
    fits = [(one.key, final.fit) for one, final in zip(contenders, finals, strict=True)]
    result.tables["genes"] = genes_table(fits, data.gene_names, selection.source.organism)
    if terms := terms_table(fits):
        result.tables["terms"] = terms
    if performances:
        _add_validation(result, performances, selection)
    result.tables = tables.with_titles(result.tables, study)
    # Tabs follow their first figure, and the optimistic curves belong last.
    result.figures = dict(
        sorted(result.figures.items(), key=lambda item: item[1].section == details.TRAINING)
    )

    result.summary = {**selection.summary(), "n_genes": len(data.gene_names), **result.summary}
    learners = " ".join(dict.fromkeys(one.learner.methods() for one in contenders))
    validation = words.validation_methods(study, selection) if performances else "No model was validated."
    result.methods = f"{describe_data(selection, data)}{sharing}{learners} {validation}"
    cited = [reference for one in contenders for reference in one.learner.references]
    result.references = list(dict.fromkeys([*cited, *words.validation_references(study)]))
    return result


def _genes_highlight(findings: Findings, study: Study) -> list[Highlight]:
    if not findings.final or not findings.contender.learner.uses_genes or not study.data.gene_names:
        return []
    model = findings.final.fit.model
    weights, count = model.coefficients(), len(model.predictors.genes)
    used = count if weights is None else np.count_nonzero(weights[:count])
    return [
        Highlight(label="Genes in the model", value=f"{used:,}", detail=f"of {len(study.data.gene_names):,}")
    ]


def _validated(performances: list[Performance], selection: Selection) -> Result:
    best = verdict.best_of(performances)
    study, main = best.study, words.main_metric(best.study)
    horizon = words.horizon_text(study.yardstick, selection)
    second = [name for name in ("accuracy", "rmse", "auc") if name in best.estimates][:1]
    labels = {
        name: words.metric_label(name, horizon).replace("Accuracy", "accuracy") for name in [main, *second]
    }
    highlights = [
        verdict.interval_highlight(f"Out-of-fold {label}", best.estimates[name])
        for name, label in labels.items()
    ]
    return Result(
        headline=verdict.headline(performances),
        highlights=[
            *highlights,
            selection.count_highlight(),
            *_genes_highlight(best.findings, study),
        ],
        summary={
            "best_learner": best.key,
            **{name: found.value for name, found in best.estimates.items()},
            "horizon": study.yardstick.horizon,
        },
        tables={"performance": tables.performance_table(performances, selection)},
        figures={"comparison": comparison_figure(performances)} if len(performances) > 1 else {},
        notes=[*verdict.choice_notes(performances), *words.fold_notes(performances)],
    )


def _unvalidated(study: Study, findings: list[Findings], selection: Selection) -> Result:
    titles = listed([one.contender.title for one in findings])
    training = [tables.training_c(study, one) for one in findings]
    performance = Table(
        title="Performance",
        columns=[
            tables.learner_column([one.contender.key for one in findings]),
            column("c_index", "Out-of-fold C", [None] * len(findings), missing="not validated"),
            column("training", "C in training (optimistic)", training),
        ],
        caption="The training patients chose the model, so their C is high even if it predicts nothing.",
    )
    return Result(
        headline=(
            f"{titles} {'was' if len(findings) == 1 else 'were'} fitted to "
            f"{counted(selection.flow.patients, 'patient')} and saved, without validation."
        ),
        highlights=[
            selection.count_highlight(),
            *_genes_highlight(findings[0], study) * (len(findings) == 1),
            Highlight(label="Models saved", value=f"{sum(not f.final.refusal for f in findings if f.final)}"),
        ],
        tables={"performance": performance},
        notes=[info("There is no out-of-fold C. Turn cross-validation on, or validate in another cohort.")],
    )


def _add_learner(
    result: Result,
    study: Study,
    findings: Findings,
    final: Final,
    performance: Performance | None,
    selection: Selection,
) -> None:
    key, title = findings.contender.key, findings.contender.title
    own_tables = details.learner_tables(study, findings, performance, selection.source.organism)
    own_figures = details.learner_figures(study, findings, performance, selection)
    result.tables |= {f"{key}_{name}": table for name, table in own_tables.items()}
    result.figures |= {f"{key}_{name}": figure for name, figure in own_figures.items()}
    result.gene_lists |= details.learner_gene_lists(study, findings, performance)
    notes = [*final.fit.notes, *([warning(f"{final.refusal} No model was saved.")] if final.refusal else [])]
    result.notes += [note.model_copy(update={"text": f"{title}, final fit: {note.text}"}) for note in notes]


def _add_validation(result: Result, performances: list[Performance], selection: Selection) -> None:
    organism, several = selection.source.organism, len(performances) > 1
    result.tables["metrics"] = tables.estimates_table(performances, selection)
    if several:
        result.tables["differences"] = tables.differences_table(tables.all_pairs(performances), selection)
    more_tables, more_figures = diagnostics(performances, selection)
    result.tables |= {
        "optimism": tables.optimism_table(performances),
        "folds": tables.folds_table(performances, selection),
        **more_tables,
    }
    result.figures |= more_figures
    selecting = [one for one in performances if any(len(fold.selected) for fold in one.findings.held_out)]
    if selecting:
        result.tables["selection_frequency"] = stability.frequency_table(selecting, organism)
        result.tables["fold_genes"] = stability.fold_genes_table(selecting, organism)
    if several:
        result.tables["agreement"] = stability.agreement_table(performances)
    for one in selecting:
        overlaps, result.figures[f"{one.key}_overlap"] = stability.overlap(one)
        result.tables |= {f"{one.key}_{name}": table for name, table in overlaps.items()}
    result.tables["scores"] = tables.scores_table(performances, selection)


SIGNATURE = Analysis(
    name="signature",
    title="Gene signature",
    description="Build a model from the genes, and learn honestly how well it predicts in held-out patients.",
    question="Which genes predict the outcome?",
    params=Params,
    run=run,
    method="validation",
    rank=10,
)
