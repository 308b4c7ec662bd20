"""The result of a search for patterns."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from outlive_workers.analyses.patterns.arrays import Arrays
from outlive_workers.analyses.patterns.display import genes_table, pattern_figure, size_text
from outlive_workers.analyses.patterns.params import Params
from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.marks import Figure
from outlive_workers.figures.prediction_plots import histogram_figure
from outlive_workers.learners.pattern_settings import CALIFANO, LEPRE
from outlive_workers.patterns import discovery
from outlive_workers.patterns.discovery import LEVEL, Discovery
from outlive_workers.patterns.significance import has_p_values
from outlive_workers.result import Highlight, Note, Result, Table, TableColumn, column, info, warning
from outlive_workers.wording import counted, listed, p_value

BEST_LISTED = 5
RELIABLE_CONTROLS = 10


@dataclass(frozen=True)
class Findings:
    params: Params
    arrays: Arrays
    every: Discovery  # that passed the threshold
    shown: Discovery  # the independent ones, if those were asked for
    shuffled: Floats  # the best score of each permutation

    @cached_property
    def adjusted(self) -> Floats:
        scores = self.shown.scores
        return discovery.adjusted_p(scores, self.shuffled) if len(self.shuffled) else np.nan * np.sign(scores)

    @cached_property
    def significant(self) -> Ints:
        return np.flatnonzero(self.adjusted <= LEVEL)

    def result(self) -> Result:
        arrays, shown, classes = self.arrays, self.shown, self.arrays.classes
        n_targets, n_controls = int(classes.target.sum()), int((~classes.target).sum())
        result = Result(
            headline=self._headline(),
            highlights=[
                Highlight(
                    label="Significant patterns",
                    value=f"{len(self.significant):,}"
                    if len(self.shuffled) or not shown.patterns
                    else "untested",
                    detail=f"of {len(shown.patterns):,} listed",
                ),
                Highlight(label="Targets", value=f"{n_targets:,}", detail=f"against {n_controls:,} controls"),
                Highlight(label="Genes searched", value=f"{shown.n_searched:,}"),
            ],
            summary={
                **arrays.selection.summary(),
                "n_targets": n_targets,
                "n_controls": n_controls,
                "n_genes": shown.n_searched,
                "n_enumerated": shown.n_enumerated,
                "n_patterns": len(shown.patterns),
                "n_significant": len(self.significant),
                "complete_to_support": shown.complete_to,
                "out_of_budget": shown.out_of_budget,
            },
            notes=[*arrays.notes, *self._data_notes(), *self._search_notes(), *self._guard_notes()],
            methods=(
                f"{arrays.selection.methods}Patterns were sought in {counted(n_targets, 'sample')} of "
                f"{classes.worded[1]}, against {n_controls:,} of {classes.worded[0]}. "
                f"{self.params.preparation_methods()}{self.params.search_methods()}"
            ),
            references=[CALIFANO, LEPRE],
        )
        if shown.patterns:
            best = int(shown.best_first()[0])
            title = f"The best pattern, number {best + 1}"
            result.figures["eisen"] = pattern_figure(
                arrays, shown.patterns[best], title, "normalised", "blue_red"
            )
            result.tables["best_patterns"] = self._best_table()
        result.tables["patterns"] = self._patterns_table()
        if patterns := [shown.patterns[k] for k in self.significant]:
            title = "Genes of the significant patterns"
            result.tables["genes"] = genes_table(arrays, patterns, title, "Genes")
            result.gene_lists[title] = arrays.gene_list(discovery.super_pattern(patterns).genes)
            result.gene_universes[""] = arrays.gene_list(np.arange(len(arrays.names)))
        if shown.patterns:
            result.tables["supports"] = self._supports_table()
        if figure := self._shuffles_figure():
            result.figures["permutations"] = figure
        return result

    def _headline(self) -> str:
        shown, (control, target) = self.shown, self.arrays.classes.worded
        none = f"No pattern sets {target} apart from {control} more than shuffled labels do"
        if not shown.patterns:
            if self.every.patterns:
                return f"{none}."
            if shown.n_enumerated:
                return f"No pattern in {target} passed the threshold: chance would give each as well."
            stopped = " before the search reached its budget" * shown.out_of_budget
            genes = counted(self.params.min_genes, "gene")
            return f"No pattern of at least {genes} was found in {target}{stopped}."
        best = shown.best_first()[0]
        if not len(self.shuffled):
            return (
                f"{target} holds {counted(len(shown.patterns), 'pattern')}, untested against shuffled labels."
            )
        found = f"{size_text(shown.patterns[best])} (adjusted {p_value(self.adjusted[best])})"
        if not len(self.significant):
            return f"{none}: the best has {found}."
        sets = "sets" if len(self.significant) == 1 else "set"
        count = counted(len(self.significant), "significant pattern")
        return f"{count} {sets} {target} apart from {control}; the best has {found}."

    def _judged_columns(self, rows: Ints) -> list[TableColumn]:
        patterns, scores = [self.shown.patterns[k] for k in rows.tolist()], self.shown.scores[rows]
        unbounded = "infinite" * has_p_values(self.params.delta)
        return [
            column("pattern", "Pattern", rows + 1, "integer"),
            column("support", "Support", [len(one.samples) for one in patterns], "integer"),
            column("n_genes", "Genes", [len(one.genes) for one in patterns], "integer"),
            column("score", "Score", scores, missing=unbounded),
            column("p_nominal", "Nominal p", -np.expm1(-(10 ** -np.maximum(scores, -300))), "p"),
            column("p_adjusted", "Adjusted p", self.adjusted[rows], "p"),
        ]

    def _best_table(self) -> Table:
        rows = self.shown.best_first()[:BEST_LISTED]
        names = [listed([self.arrays.names[j] for j in self.shown.patterns[k].genes], 3) for k in rows]
        return Table(
            title="The best patterns",
            columns=[*self._judged_columns(rows), column("gene_names", "Gene names", names, "text")],
            caption="Support is the number of samples. Go by the adjusted p: the nominal one is too small.",
        )

    def _patterns_table(self) -> Table:
        patterns, ids, names = self.shown.patterns, self.arrays.selection.ids, self.arrays.names
        called = [None if np.isnan(p) else p <= LEVEL for p in self.adjusted.tolist()]
        return Table(
            title="Patterns",
            columns=[
                *self._judged_columns(np.arange(len(patterns))),
                column("significant", "Significant", called, "boolean"),
                column(
                    "genes", "Gene names", ([names[j] for j in p.genes.tolist()] for p in patterns), "list"
                ),
                column(
                    "samples", "Samples", ([ids[i] for i in p.samples.tolist()] for p in patterns), "list"
                ),
            ],
            caption=(
                "The score is −log10 of the number of such patterns expected in independent uniform data, "
                "and the nominal p follows from it. The adjusted p sets the score against shuffled labels."
            ),
            section="All patterns",
        )

    def _supports_table(self) -> Table:
        supports = [len(one.samples) for one in self.shown.patterns]
        counts, passed = Counter(supports), Counter(supports[k] for k in self.significant)
        columns = [
            column("support", "Support", counts, "integer"),
            column("patterns", "Patterns", counts.values(), "integer"),
            column("significant", "Significant", [passed[support] for support in counts], "integer"),
        ]
        return Table(
            title="Patterns by support", columns=columns[: 2 + bool(len(self.shuffled))], section="Search"
        )

    def _shuffles_figure(self) -> Figure | None:
        finite = self.shuffled[np.isfinite(self.shuffled)]
        if not len(finite) or not np.isfinite(best := self.every.scores.max()):
            return None
        without = int(np.isneginf(self.shuffled).sum())
        figure = histogram_figure(
            finite,
            "The best score, against those of shuffled labels",
            "Best score",
            "Permutations",
            observed=("True labels", best),
            caption=f"{counted(without, 'permutation')} gave no pattern." * bool(without),
        )
        return figure.model_copy(update={"section": "Search"})

    def _data_notes(self) -> list[Note]:
        notes, controls = self.params.scale_notes(self.arrays.values), (~self.arrays.classes.target).sum()
        offered = min(len(self.arrays.names), self.params.top_genes or len(self.arrays.names))
        if flat := offered - self.shown.n_searched:
            notes.append(
                info(f"{counted(flat, 'gene')} could not be normalised, being equal in all controls.")
            )
        if controls < RELIABLE_CONTROLS:
            text = f"From only {controls} controls, the normalisation is rough. Expect few findings."
            notes.append(warning(text))
        return notes

    def _search_notes(self) -> list[Note]:
        params, shown, notes = self.params, self.shown, []
        n_targets = int(self.arrays.classes.target.sum())
        if shown.out_of_budget:
            reached = (
                f"It is complete down to support {shown.complete_to:,}, and smaller patterns are not listed."
                if shown.complete_to <= n_targets
                else "It finished no level of support."
            )
            remedy = "Keep fewer genes, lower delta or raise the budget."
            notes.append(warning(f"The search stopped at its budget. {reached} {remedy}"))
        elif shown.complete_to > n_targets:
            notes.append(
                warning(
                    f"A pattern needs {shown.complete_to:,} samples, and there are {n_targets:,} targets."
                )
            )
        elif not params.min_support and shown.n_enumerated == params.max_patterns:
            text = (
                f"The search stopped at {counted(params.max_patterns, 'pattern')}, within support "
                f"{shown.complete_to:,}. For patterns of fewer samples, ask for more or set a least support."
            )
            notes.append(info(text))
        if dropped := shown.n_enumerated - len(self.every.patterns):
            notes.append(
                info(f"{dropped:,} of {counted(shown.n_enumerated, 'pattern')} missed the threshold.")
            )
        if dropped := len(self.every.patterns) - len(shown.patterns):
            only = f" Only the best {discovery.MOST_COMPARED:,} were compared."
            text = f"{counted(dropped, 'pattern')} fell away: not significant, or explained by a better one."
            notes.append(info(text + only * (len(self.every.patterns) > discovery.MOST_COMPARED)))
        return notes

    def _guard_notes(self) -> list[Note]:
        if not has_p_values(self.params.delta):
            return [info("With a delta of 0 or 1, patterns have no score or p-value, and all are kept.")]
        if not self.params.permutations:
            text = (
                "Without permutations there is no adjusted p. The nominal p finds patterns even in shuffled "
                "labels, so do not report it as evidence."
            )
            return [warning(text)]
        if self.params.permutations < discovery.FEWEST_PERMUTATIONS:
            return [
                warning(
                    f"No pattern can be significant with under {discovery.FEWEST_PERMUTATIONS} permutations."
                )
            ]
        return []
