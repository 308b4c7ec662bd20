"""What a selection's result says."""

from itertools import combinations

import numpy as np

from outlive_workers.analyses.function.inputs import SET_WORDS
from outlive_workers.analyses.synchronized.params import Params
from outlive_workers.analyses.synchronized.parts import Findings, moved
from outlive_workers.result import Highlight, Note, info, warning
from outlive_workers.stats.outcomes import Survival
from outlive_workers.wording import counted, listed


def ranking_words(findings: Findings, params: Params) -> tuple[str, str]:
    """The score as a heading, and in a sentence."""
    if params.outcome is None:
        outcomes = [member.data.outcome for member in findings.study.members]
        delayed = any(isinstance(outcome, Survival) and outcome.start is not None for outcome in outcomes)
        return "Cox z", "the Cox score test (Breslow ties)" + ", or Wald's test under delayed entry" * delayed
    if params.class_score == "t":
        return "t", f"Student's t test between the classes of {params.outcome}"
    return "Information gain (bits)", f"their information gain on {params.outcome}"


def headline(findings: Findings) -> str:
    found, size = findings.found, findings.study.goal.size
    text = (
        f"The similarity of the {len(findings.names)} signatures of {counted(size, 'gene')} "
        f"{moved(found.before.mean(), found.after.mean())}"
    )
    if findings.shuffled is None:
        return f"{text}."
    return f"{text}; with shuffled outcomes it {moved(*findings.shuffled.mean(axis=1))}."


def highlights(findings: Findings) -> list[Highlight]:
    found = findings.found
    shown = [
        Highlight(
            label="Similarity",
            value=f"{found.after.mean():.2f}",
            detail=f"top genes: {found.before.mean():.2f}",
        )
    ]
    if findings.shuffled is not None:
        before, after = findings.shuffled.mean(axis=1)
        shown.append(
            Highlight(label="With shuffled outcomes", value=f"{after:.2f}", detail=f"top genes: {before:.2f}")
        )
    swapped = f"{findings.swapped_in.sum():,}"
    return [
        *shown,
        Highlight(label="Genes swapped in", value=swapped, detail=f"of {found.signatures.size:,}"),
    ]


def _baseline_note(findings: Findings) -> list[Note]:
    gain = float((findings.found.after - findings.found.before).mean())
    if gain < 0.005:
        return []
    if findings.shuffled is None:
        return [
            warning("Similarity rises even with shuffled outcomes. Without shuffles, its gain shows nothing.")
        ]
    chance = float((findings.shuffled[1] - findings.shuffled[0]).mean())
    share = "All" if chance >= gain else f"{max(chance / gain, 0):.0%}"
    text = (
        f"{share} of the gain in similarity also appears with shuffled outcomes. The search raises it for "
        "any candidates, so a high value is in itself no evidence of shared biology, or of better prediction."
    )
    return [Note(level="warning" if chance > gain / 2 else "info", text=text)]


def notes(findings: Findings, params: Params) -> list[Note]:
    found, said = findings.found, _baseline_note(findings)
    pairs = np.array([f"{a} and {b}" for a, b in combinations(findings.names, 2)])
    if (apart := findings.expected < found.before).any():
        said.append(
            warning(
                f"The top genes are already more alike than expected for {listed(pairs[apart].tolist(), 3)}, "
                f"so the selection pushes them apart. Random genes reach "
                f"{findings.chance.at_largest.mean():.2f}."
            )
        )
    losses = [
        f'{n:,} of {one.genes:,} in "{one.member.name}"'
        for one in findings.loaded
        if (n := one.genes - len(one.columns))
    ]
    if losses:
        said.append(
            info(f"Genes that have no usable term or do not vary were left out: {listed(losses, 20)}.")
        )
    if solution := found.solution:
        verdict = (
            "HiGHS proved these signatures optimal."
            if solution.optimal
            else f"HiGHS stopped without proving these signatures optimal. Their objective is "
            f"{solution.objective:.5f}, and none can be below {solution.bound:.5f}: a gap of "
            f"{solution.gap:.1%}. A longer time limit or fewer candidates can narrow it."
        )
        others = " Shuffles and the evaluation use the hill climber." * bool(
            params.shuffles or params.evaluation
        )
        said.append(info(verdict + others))
    return said


def methods(findings: Findings, params: Params, expected: str) -> str:
    search = (
        "A hill climber applied the best swap of one gene, starting from the top genes, until none helped"
    )
    if params.restarts:
        search += f"; the best of this climb and {params.restarts:,} from random signatures was kept"
    if params.method == "exact":
        search += (
            f". The linearised integer programme was then given to HiGHS for up to {params.time_limit:g} s"
        )
    shuffles = f" The selection was repeated with {counted(params.shuffles, 'shuffle')} of the outcomes."
    return (
        f"In each of {listed(findings.names, 20)}, genes with a usable term were ranked by "
        f"{ranking_words(findings, params)[1]}, and {params.size:,} of the best {params.candidates:,} were "
        f"selected jointly. {params.gene_methods(params.aspect)} Signatures were compared by the "
        f"{SET_WORDS[params.set_similarity]} of their genes' similarities. {expected} The objective was the "
        f"mean absolute gap between expected and observed similarity, plus {params.rank_weight:g} times the "
        f"mean rank over {params.candidates:,}. {search}.{shuffles * bool(params.shuffles)}"
    )
