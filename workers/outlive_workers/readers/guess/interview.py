"""Gathers a proposal's questions, and gives back what the user answered."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from outlive_workers.readers.proposal import Question
from outlive_workers.result import Note, warning


@dataclass
class Interview:
    answers: Mapping[str, str]
    questions: dict[str, Question] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def ask[Value](
        self,
        topic: str,
        text: str,
        choices: Mapping[str, Value],
        *,
        first_is_likeliest: bool = False,
        required: bool = False,
    ) -> Value | None:
        """The value of the user's choice, or of the likeliest; None if there is neither."""
        answer = self.answers.get(topic)
        if answer is None and first_is_likeliest:
            answer = next(iter(choices))
        elif answer is not None and answer not in choices:
            self.notes.append(warning(f'"{answer}" is not one of the choices of the question "{topic}".'))
            answer, required = None, True
        self.questions[topic] = Question(
            id=topic, text=text, choices=list(choices), answer=answer, required=required
        )
        return None if answer is None else choices[answer]

    def choose[Value](self, topic: str, text: str, choices: Mapping[str, Value]) -> Value:
        """The first choice is the likeliest, and a single one needs no question."""
        chosen = self.ask(topic, text, choices, first_is_likeliest=True) if len(choices) > 1 else None
        return next(iter(choices.values())) if chosen is None else chosen

    @property
    def open(self) -> list[Question]:
        return [q for q in self.questions.values() if q.required and q.answer is None]
