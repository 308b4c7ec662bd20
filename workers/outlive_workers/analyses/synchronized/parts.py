"""The tables and figures of a selection."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np

from outlive_workers.analyses.function.inputs import SET_WORDS
from outlive_workers.analyses.function.sets import Chance
from outlive_workers.analyses.synchronized.cohorts import Loaded
from outlive_workers.analyses.synchronized.study import Found, Study
from outlive_workers.arrays import Floats, Ints
from outlive_workers.figures.dot_chart import Dots, dot_chart
from outlive_workers.figures.marks import Axis, Figure, Line, Mark, Panel, Points
from outlive_workers.figures.similarity_map import similarity_map
from outlive_workers.gene_links import gene_column
from outlive_workers.result import Table, column

TOP, SYNCHRONIZED = "Top genes", "Synchronized"
GENES, SEARCH, EXPECTED = "Genes", "Search", "Expected similarity"
MOST_SHUFFLES_DRAWN = 10


def moved(before: float, after: float) -> str:
    if f"{before:.2f}" == f"{after:.2f}":
        return f"stayed at {after:.2f}"
    return f"{'rose' if after > before else 'fell'} from {before:.2f} to {after:.2f}"


def before_and_after(real: Floats, shuffled: Floats | None) -> list[Dots]:
    """Each array is the top genes' values, then the synchronized ones'."""
    series = [Dots(TOP, 0, real[0]), Dots(SYNCHRONIZED, 1, real[1], after=True)]
    if shuffled is not None:
        series.append(Dots(f"{TOP}, shuffled outcomes", "muted", shuffled[0]))
        series.append(Dots(f"{SYNCHRONIZED}, shuffled outcomes", "muted", shuffled[1], after=True))
    return series


@dataclass(frozen=True)
class Findings:
    study: Study
    loaded: Sequence[Loaded]
    found: Found
    shuffles: Sequence[Found]
    chance: Chance

    @cached_property
    def names(self) -> list[str]:
        return [member.name for member in self.study.members]

    @cached_property
    def shuffled(self) -> Floats | None:
        """(Before, after) x pairs, as the mean of the shuffles."""
        return np.mean([(one.before, one.after) for one in self.shuffles], axis=0) if self.shuffles else None

    @cached_property
    def expected(self) -> Floats:
        return self.study.goal.expected[np.triu_indices(len(self.names), 1)]

    @property
    def swapped_in(self) -> Ints:
        return np.asarray((self.found.signatures >= self.study.goal.size).sum(axis=1))

    def genes(self, cohort: int, ranks: Ints) -> list[str]:
        names = self.study.members[cohort].data.gene_names
        return [names[j] for j in self.found.climbed.candidates[cohort][ranks]]

    def shared(self, signatures: Ints) -> list[int]:
        columns = self.found.climbed.columns(signatures)
        genes = [member.genes[own] for member, own in zip(self.study.members, columns, strict=True)]
        return [len(np.intersect1d(a, b)) for a, b in combinations(genes, 2)]


def _pairs_table(findings: Findings) -> Table:
    found, (a, b) = findings.found, zip(*combinations(findings.names, 2), strict=True)
    columns = [
        column("a", "Cohort", a, "text"),
        column("b", "Other cohort", b, "text"),
        column("before", "Before", found.before),
        column("after", "After", found.after),
    ]
    if findings.shuffled is not None:
        columns.append(column("shuffled_before", "Before, shuffled", findings.shuffled[0]))
        columns.append(column("shuffled_after", "After, shuffled", findings.shuffled[1]))
    columns += [
        column("random", "Random genes", findings.chance.at_largest),
        column("expected", "Expected", findings.expected),
        column("shared_before", "Shared genes before", findings.shared(found.top), "integer"),
        column("shared_after", "Shared genes after", findings.shared(found.signatures), "integer"),
    ]
    caption = "Before is each cohort's top genes, and after its synchronized signature."
    return Table(title="Similarity of each pair of signatures", columns=columns, caption=caption)


def _genes_table(findings: Findings, ranks: Sequence[Ints], title: str, score: str) -> Table:
    cohorts = [name for name, own in zip(findings.names, ranks, strict=True) for _ in own]
    names = [gene for d, own in enumerate(ranks) for gene in findings.genes(d, own)]
    scores = [findings.found.climbed.scores[d][own] for d, own in enumerate(ranks)]
    columns = [
        column("cohort", "Cohort", cohorts, "text"),
        gene_column(names, findings.loaded[0].selection.source.organism),
        column("rank", "Rank", np.concatenate(ranks) + 1, "integer"),
        column("score", score, np.concatenate(scores)),
    ]
    return Table(title=title, columns=columns, section=GENES)


def _cohorts_table(findings: Findings) -> Table:
    loaded = findings.loaded
    lost = [one.genes - one.unknown - len(one.columns) for one in loaded]
    columns = [
        column("cohort", "Cohort", findings.names, "text"),
        column("n", "Patients", [one.selection.flow.patients for one in loaded], "integer"),
        column("genes", "Genes", [one.genes for one in loaded], "integer"),
        column("unknown", "Not annotated", [one.unknown for one in loaded], "integer"),
        column("unusable", "No usable term, or constant", lost, "integer"),
        column("candidates", "Candidates", map(len, findings.found.climbed.candidates), "integer"),
        column("swapped_in", "Swapped in", findings.swapped_in, "integer"),
        column("mean_rank", "Mean rank", findings.found.signatures.mean(axis=1) + 1),
    ]
    return Table(title="Cohorts", columns=columns, section=GENES)


def _swaps_table(findings: Findings) -> Table:
    found, rows = findings.found, []
    for earlier, later in pairwise(found.climbed.path):
        d = int((earlier != later).any(axis=1).argmax())
        ranks = np.append(np.setdiff1d(earlier[d], later[d]), np.setdiff1d(later[d], earlier[d]))
        rows.append((findings.names[d], *findings.genes(d, ranks), *(ranks + 1)))
    cohorts, leaving, coming, old_ranks, new_ranks = list(zip(*rows, strict=True)) or [()] * 5
    columns = [
        column("step", "Swap", range(1, len(rows) + 1), "integer"),
        column("cohort", "Cohort", cohorts, "text"),
        column("out", "Gene out", leaving, "text"),
        column("out_rank", "Its rank", old_ranks, "integer"),
        column("in", "Gene in", coming, "text"),
        column("in_rank", "Its rank", new_ranks, "integer"),
        column("objective", "Objective", found.objective_path[1:]),
        *(
            column(f"similarity_{k + 1}", f"{a} and {b}", found.similarity_path[1:, k])
            for k, (a, b) in enumerate(combinations(findings.names, 2))
        ),
    ]
    return Table(title="The climb, swap by swap", columns=columns, section=SEARCH)


def _search_table(findings: Findings) -> Table:
    reached, solution = findings.found.climbed.reached, findings.found.solution
    steps = ["The top genes", "Climb from the top genes", *(f"Restart {k}" for k in range(1, len(reached)))]
    objectives = [findings.found.objectives[0], *reached]
    if solution:
        steps += ["Exact method", "Its lower bound"]
        objectives += [solution.objective, solution.bound]
    caption = "The mean gap to the expected similarity, plus the weighted mean rank. Lower is better."
    columns = [column("search", "Search", steps, "text"), column("objective", "Objective", objectives)]
    return Table(title="Objective", columns=columns, caption=caption, section=SEARCH)


def _climb_figure(findings: Findings, label: str) -> Figure:
    def line(found: Found, name: str, shuffled: bool) -> Line:
        mean = found.similarity_path.mean(axis=1)
        look = {"colour": "muted", "width": 0.6} if shuffled else {"colour": 1, "width": 1.4}
        return Line(name=name, x=np.arange(len(mean)), y=mean, dash="solid").model_copy(update=look)

    marks: list[Mark] = [
        line(one, "Shuffled outcomes", True) for one in findings.shuffles[:MOST_SHUFFLES_DRAWN]
    ]
    marks.append(line(findings.found, "Real outcomes", False))
    caption = "The mean over the pairs of cohorts, after each swap of one gene."
    if not np.array_equal(findings.found.climbed.path[0], findings.found.top):
        caption += " The best climb began from random genes."
    return Figure(
        title="The climb",
        panels=[Panel(marks=marks, x=Axis(label="Swaps"), y=Axis(label=label))],
        caption=caption,
    )


def make_parts(findings: Findings, score: str) -> tuple[dict[str, Table], dict[str, Figure]]:
    """`score` names what the genes were ranked by."""
    found, goal, names = findings.found, findings.study.goal, findings.names
    label, pairs = (
        f"Similarity ({SET_WORDS[goal.measure]})",
        [f"{a} and {b}" for a, b in combinations(names, 2)],
    )
    genes = _genes_table(findings, list(found.signatures), "Synchronized signatures", score)
    swapped_in = column("swapped_in", "Swapped in", found.signatures.ravel() >= goal.size, "boolean")
    dropped = [np.setdiff1d(top, kept) for top, kept in zip(found.top, found.signatures, strict=True)]
    observed = Points(
        name=SYNCHRONIZED, colour=1, x=np.full(len(pairs), goal.size), y=found.after, labels=pairs
    )
    chance_table, chance_figure = findings.chance.parts(observed, EXPECTED)
    tables = {
        "pairs": _pairs_table(findings),
        "cohorts": _cohorts_table(findings),
        "genes": genes.model_copy(update={"columns": [*genes.columns, swapped_in]}),
        "swapped_out": _genes_table(findings, dropped, "Top genes that were swapped out", score),
        "search": _search_table(findings),
        "swaps": _swaps_table(findings),
        "random_sets": chance_table,
    }
    series = before_and_after(np.array([found.before, found.after]), findings.shuffled)
    caption = "Grey is the same selection after shuffling the outcomes." * bool(findings.shuffles)
    figures = {
        "similarity": dot_chart(
            "Similarity before and after", pairs, series, Axis(label=label), caption=caption
        ),
        "climb": _climb_figure(findings, label),
    }
    if (goal.expected < 1).any():
        aim = "What each pair of signatures was steered towards."
        figures["expected"] = similarity_map(goal.expected, names, "Expected similarity", aim, EXPECTED)
    return tables, figures | {"random_sets": chance_figure}
