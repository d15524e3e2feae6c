"""The Python names that keep working in every release. All other modules are internal."""

from rubric_assets.api.jobs import audit, compare, generate, judge, run
from rubric_assets.api.model import Model
from rubric_assets.api.outcomes import Outcome, Results
from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.errors import RepliesPendingError, RubricsError
from rubric_assets.rubric.model import Criterion, Rubric
from rubric_assets.rubric.reading import read_graded, read_rubric
from rubric_assets.rubric.scoring import Score, score
from rubric_assets.rubric.writing import write_rubric

__all__ = [
    "Criterion",
    "Model",
    "Outcome",
    "Paper",
    "RepliesPendingError",
    "Repository",
    "Results",
    "Rubric",
    "RubricsError",
    "Score",
    "audit",
    "compare",
    "generate",
    "judge",
    "read_graded",
    "read_paper",
    "read_repository",
    "read_rubric",
    "run",
    "score",
    "write_rubric",
]
