"""One repository audited against one paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rubric_assets.audit import sources
from rubric_assets.audit.auditing import Audit
from rubric_assets.audit.forecast import forecast
from rubric_assets.audit.pages import check_name, write_statement
from rubric_assets.audit.sources import is_statement
from rubric_assets.audit.statement import Statement
from rubric_assets.errors import InputError
from rubric_assets.files import read_text
from rubric_assets.llm.config import ModelConfig
from rubric_assets.project import Project
from rubric_assets.rubric.model import Rubric
from rubric_assets.tasks.models import OpenSession, Tell


@dataclass(frozen=True)
class Subject:
    paper: str
    repository: str
    commit: str | None
    rubric: Rubric | None
    rubric_file: Path | None


async def audit_once(
    subject: Subject,
    config: ModelConfig,
    out: Sequence[Path],
    project: Project,
    open_session: OpenSession,
    tell: Tell,
) -> tuple[Rubric, Statement]:
    """With the rubric that was given or written."""
    for path in out:
        _check_free(path)
    downloads = project.warehouse / "downloads"
    paper = sources.fetch_paper(subject.paper, downloads)
    ours = [project.responses, downloads, config.exchange, subject.rubric_file, *out]
    repository, origin = sources.fetch_repository(subject.repository, subject.commit, ours)
    async with open_session() as session:
        model = session.model(config, stage="audit", paper=paper.id)
        work = Audit(paper, repository, model, rubric=subject.rubric, origin=origin, tell=tell)
        tell(_likely_cost(work))
        statement = await work.run(project.responses)
    for path in out:
        write_statement(statement, path)
    return work.rubric, statement


def _check_free(path: Path) -> None:
    check_name(path)
    text = read_text(path, limit_mb=500) if path.is_file() else ""
    if text.strip() and not is_statement(path.name, text):
        raise InputError(f"{path} exists, and is no statement. Name another file with --out")


def _likely_cost(work: Audit) -> str:
    likely, config = forecast(work), work.model.config
    calls, read, written = likely.calls, likely.input_tokens, likely.output_tokens
    low, high = config.cost(read.low, written.low), config.cost(read.high, written.high)
    cost = f"unknown, as no price is known for {config.model}"
    if low is not None and high is not None:
        cost = f"${low:,.2f} to ${high:,.2f}, before caching and any hidden reasoning"
    return (
        f"Likely cost: {cost}. {calls.low:,.0f} to {calls.high:,.0f} calls read "
        f"{round(read.low, -3):,.0f} to {round(read.high, -3):,.0f} tokens. "
        "Stored replies are not paid for again."
    )
