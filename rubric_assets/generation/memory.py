"""An agent's memory: all is recorded, and what no longer fits is dropped with a notice."""

from collections.abc import Callable, Sequence

from rubric_assets.llm.interface import Message, Request
from rubric_assets.llm.tokens import request_tokens

NOTICE_TOKENS = 80
_STEPS_PER_PART = 3


def step_limit(max_steps: int, part_count: int) -> int:
    return max_steps + _STEPS_PER_PART * (part_count - 1)


def tokens(messages: Sequence[Message]) -> int:
    return request_tokens(Request(tuple(messages)))


class Memory:
    """The opening messages, then turns: the model's message and the answers to it."""

    def __init__(self, opening: Sequence[Message], room: int, progress: Callable[[], str]) -> None:
        self.transcript = list(opening)
        self._opening = tuple(opening)
        self._room = room - NOTICE_TOKENS
        self._progress = progress
        self._turns: list[tuple[Sequence[Message], int]] = []
        self._notice = ""

    def messages(self) -> tuple[Message, ...]:
        system, task = self._opening
        # The notice joins the task because some chat templates insist that roles alternate.
        task = {**task, "content": task["content"] + self._notice}
        return (system, task, *(message for turn, _ in self._turns for message in turn))

    def add(self, turn: Sequence[Message]) -> None:
        self.transcript += turn
        self._turns.append((turn, tokens(turn)))
        if self._used() > self._room:
            self._forget()

    def _used(self) -> int:
        return sum(size for _, size in self._turns)

    def _forget(self) -> None:
        # Freeing half at once lets a prefix cache serve the next several turns.
        while len(self._turns) > 1 and self._used() > self._room // 2:
            del self._turns[0]
        if self._used() > self._room:
            self._turns = [_answers_alone(self._turns[0][0])]
        notice = f"Earlier messages were dropped to fit your context. {self._progress()}"
        self._notice = f"\n\n{notice}"
        self.transcript.append({"role": "user", "content": notice})


def _answers_alone(turn: Sequence[Message]) -> tuple[Sequence[Message], int]:
    """The model's own message was too long to keep, but it has yet to see the answers."""
    kept = [
        {"role": "assistant", "content": "[too long to keep]"},
        {"role": "user", "content": "\n\n".join(message["content"] for message in turn[1:])},
    ]
    return kept, tokens(kept)
