"""Saying what a reader left out."""

from collections.abc import Iterable

_MOST_NAMED = 12
_LONGEST_NAME = 80


class Unread:
    """Gathers things by the reason why they are missing, for one sentence a reason."""

    def __init__(self) -> None:
        self._names: dict[str, dict[str, None]] = {}

    def add(self, reason: str, name: str) -> None:
        printable = "".join(filter(str.isprintable, " ".join(name.split())))
        self._names.setdefault(reason, {})[printable[:_LONGEST_NAME]] = None

    def sentences(self) -> tuple[str, ...]:
        return tuple(f"{reason}: {_listed(names)}." for reason, names in self._names.items())


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - _MOST_NAMED} more" if len(every) > _MOST_NAMED else ""
    return ", ".join(every[:_MOST_NAMED]) + more
