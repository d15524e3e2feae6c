"""The floor: a rubric of the paper's own statements, chosen with no language model."""

from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.statements import Statement, statements
from rubric_assets.errors import InputError
from rubric_assets.rubric.model import Criterion, Rubric

_MOST = 80
_FEWEST = 10


def extract(paper: Paper) -> Rubric:
    found = statements(paper)
    if not found:
        raise InputError(f"{paper.id}: the paper has no sentences to make criteria of")
    ranked = sorted(found, key=lambda statement: -statement.salience)
    count = sum(statement.salience > 0 for statement in found)
    chosen = set(ranked[: min(_MOST, max(_FEWEST, count))])
    criteria = (
        Criterion(f"c{number}", s.text, _importance(s), s.category, category_inferred=True)
        for number, s in enumerate((s for s in found if s in chosen), start=1)
    )
    return Rubric(tuple(criteria))


def _importance(statement: Statement) -> int:
    """By where the paper says it."""
    return {"summary": 5, "method": 4, "results": 4, "setup": 3, "appendix": 2}.get(
        statement.role, 1
    )
