"""An analysis is a Params class and a function. The registry finds each `Analysis` in this package."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from outlive_workers import VERSION
from outlive_workers.analyses.context import Context
from outlive_workers.options import Options
from outlive_workers.result import Result

# The SPA lists analyses under the question that they answer, in this order.
Question = Literal[
    "Who are the patients?",
    "How long do they survive?",
    "Which factors matter?",
    "Which genes predict the outcome?",
    "Does a model hold in new patients?",
    "What sets two groups of samples apart?",
    "What do the genes have in common?",
    "How do I publish it?",
]


@dataclass(frozen=True)
class Analysis[Params: Options]:
    name: str
    title: str
    description: str  # one sentence, for someone choosing an analysis
    question: Question | None  # None for work that has a page of its own, such as an import
    params: type[Params]
    run: Callable[[Params, Context], Result]
    # The page of docs/methods/ that describes it, without ".md".
    method: str = ""
    # Takes well under a second on usual data, and so never waits behind a study.
    quick: bool = False
    # Its place under the question; the most used comes first.
    rank: int = 50

    def execute(self, params: Params, context: Context) -> Result:
        result = self.run(params, context)
        result.provenance |= {
            "version": VERSION,
            "analysis": self.name,
            "params": params.model_dump(mode="json"),
            "seed": getattr(params, "seed", None),
        }
        return result
