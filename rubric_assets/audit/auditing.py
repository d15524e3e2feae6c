"""An audit, in three rounds: the rubric and the code's side; the verdicts; the second check."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from rubric_assets.audit import checking
from rubric_assets.audit.citing import Citing
from rubric_assets.audit.code_side import observe
from rubric_assets.audit.origin import Origin
from rubric_assets.audit.outline import progress
from rubric_assets.audit.reader import Reader
from rubric_assets.audit.statement import Entry, Spent, Statement
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.embedding import open_embedder
from rubric_assets.errors import CallError
from rubric_assets.generation.options import SETTINGS, GenerateOptions
from rubric_assets.generation.prompting import gather_all
from rubric_assets.generation.quotes import QuoteFinder
from rubric_assets.generation.write import generate_rubric
from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.judging.judge import Judge
from rubric_assets.judging.options import JudgeOptions
from rubric_assets.llm.interface import Model
from rubric_assets.llm.ledger import usage
from rubric_assets.llm.replies import Completion
from rubric_assets.llm.store import ResponseStore
from rubric_assets.llm.tokens import estimate_tokens
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.scoring import score, shares

_LEAST_CONTEXT_TOKENS = 16_000
_MOST_NAMED = 12


class Audit:
    """Raises `RepliesPendingError` once every request that can be made is out."""

    def __init__(
        self,
        paper: Paper,
        repository: Repository,
        model: Model,
        *,
        rubric: Rubric | None = None,
        origin: Origin | None = None,
        tell: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.paper, self.repository, self.model, self.given = paper, repository, model, rubric
        self.judge = Judge(JudgeOptions(model="auditor"), {"auditor": model}, open_embedder())
        config = model.config
        has_code = any(t.strip() and kind_of(p) != "prose" for p, t in repository.files.items())
        is_able = not config.stepwise and config.context_tokens >= _LEAST_CONTEXT_TOKENS
        self.reader = Reader(paper, repository, config) if has_code and is_able else None
        self._citing = Citing(repository, origin or Origin())
        self._tell = tell
        self.rubric = rubric or Rubric(())
        self._call_ids: set[str] = set()
        self._limits = list(self._limits_of_reading(has_code))

    async def run(self, responses: Path) -> Statement:
        """`responses` is the store that the model's session writes to."""
        judged, observed = await gather_all([self._judged(), self._observed()])
        taken = {entry.id for entry in judged}
        free = (id_ for number in count(1) if (id_ := f"x{number}") not in taken)
        entries = await self._checked([*judged, *(replace(e, id=next(free)) for e in observed)])
        return self._statement(entries, responses)

    async def _judged(self) -> list[Entry]:
        if self.given is None:
            self._tell("Writing criteria from the paper")
            options = GenerateOptions()
            written = await generate_rubric(self.paper, SETTINGS["grounded"], self.model, options)
            self.rubric = written.rubric
            self._call_ids.update(written.call_ids)
        rubric = with_categories(self.rubric)
        self._tell(f"Judging {len(rubric.criteria)} criteria")
        judgments = await self.judge.judge(rubric, self.repository, self.paper)
        self._call_ids.update(call for judgment in judgments for call in judgment.call_ids)
        if all(judgment.verdict == "error" for judgment in judgments):
            raise CallError(f"no criterion got a verdict. The first: {judgments[0].reasoning}")
        if self.judge.notice:
            self._limits.append("The model's context is small, so it judged from short passages.")
            self._tell(self.judge.notice)
        share, finder = shares(rubric), QuoteFinder(self.paper)
        entries = []
        for criterion, judgment in zip(rubric.criteria, judgments, strict=True):
            # A given rubric may quote another version of the paper.
            is_quoted = self.given is None or finder.find(criterion.quote)
            entries.append(
                Entry(
                    id=criterion.id,
                    text=criterion.text,
                    finding=judgment.finding,
                    reasoning=judgment.reasoning,
                    citations=self._citing.of(judgment.citations),
                    verdict=judgment.verdict,
                    category=criterion.category,
                    share=share[criterion.id],
                    context=tuple(branch.text for branch in criterion.ancestors[1:]),
                    quote=criterion.quote if is_quoted else "",
                    place=criterion.place if is_quoted else "",
                    doubtful=judgment.doubtful or judgment.unsupported,
                    call_ids=judgment.call_ids,
                )
            )
        return sorted(entries, key=lambda entry: -abs(entry.share or 0))

    async def _observed(self) -> list[Entry]:
        if self.reader is None:
            return []
        self._tell("Reading the code for what the paper does not say")
        try:
            answer = await observe(self.reader, self.model, QuoteFinder(self.paper), self._citing)
        except CallError as error:
            self._failed("The pass from the code's side failed", error)
            return []
        self._call_ids.update(answer.call_ids)
        return answer.value

    async def _checked(self, entries: list[Entry]) -> list[Entry]:
        claims = list(filter(checking.accuses, entries))
        if self.reader is None or not claims:
            return entries
        self._tell(f"Checking {len(claims)} claimed differences a second time")
        batches = checking.batches(claims, self.reader)
        done = await gather_all(self._check(batch, self.reader) for batch in batches)
        checked = {entry.id: entry for batch in done for entry in batch}
        return [checked.get(entry.id, entry) for entry in entries]

    async def _check(self, batch: list[Entry], reader: Reader) -> list[Entry]:
        try:
            answer = await checking.check(batch, reader, self.model, self._citing)
        except CallError as error:
            self._failed(f"The second check of {len(batch)} claims failed", error)
            return batch
        self._call_ids.update(answer.call_ids)
        return answer.value

    def _failed(self, what: str, error: CallError) -> None:
        # The cause may name a private address, and the statement is for sending.
        self._tell(f"Warning: {what}: {error}")
        self._limits.append(f"{what}.")
        self._call_ids.update(getattr(error, "call_ids", ()))

    def _limits_of_reading(self, has_code: bool) -> Iterator[str]:
        yield "The paper was read as text: what only its images show was not seen."
        yield from self.paper.unread
        if not has_code:
            yield "The repository holds no code or results that could be read."
        elif self.reader is None:
            yield "The model is too small for the pass from the code's side and the second check."
        else:
            passes = "The pass from the code's side and the second check"
            if cut := self.reader.sections_cut:
                yield f"{passes} saw these sections in part or not at all: {_named(cut)}."
            if unseen := list(self.reader.view.unseen):
                yield f"{passes} saw these files in part or not at all: {_named(unseen)}."

    def _statement(self, entries: Sequence[Entry], responses: Path) -> Statement:
        findings = tuple(entry for entry in entries if entry.verdict)
        scored = score(self.rubric, {e.id: e.verdict for e in findings if e.verdict})
        origin, files = self._citing.origin, self.repository.files
        spent, date = _spent(responses, self._call_ids)
        return Statement(
            paper={"id": self.paper.id, "title": self.paper.title},
            repository={
                "name": self.repository.name,
                "url": origin.url,
                "commit": origin.commit,
                "modified": origin.commit is not None and not origin.committed.keys() >= {*files},
            },
            score=scored.value,
            judged_share=scored.judged_share,
            progress=tuple(progress(findings)),
            findings=findings,
            unscored=tuple(entry for entry in entries if not entry.verdict and _adds(entry)),
            notes=self.rubric.notes,
            limits=tuple(self._limits),
            skipped=tuple(map(asdict, self.repository.skipped)),
            rubric="written" if self.given is None else "given",
            model=self.model.config.model,
            date=date,
            spent=spent,
            call_ids=tuple(sorted(self._call_ids)),
        )


def _adds(observation: Entry) -> bool:
    """Not refuted, and not said already under another finding."""
    check = observation.check
    return not check or not (check.outcome == "withdrawn" or check.same_as)


def _named(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _spent(responses: Path, call_ids: set[str]) -> tuple[Spent, str]:
    """With the date of the last reply, so that a replay gives the same statement."""
    records = list(filter(None, map(ResponseStore(responses).get, call_ids)))
    used = usage(responses, call_ids)
    read = sum(r.input_tokens or r.estimated_input_tokens for r in records)
    written = sum(
        r.output_tokens or estimate_tokens(Completion.parse(r.raw_reply).content) for r in records
    )
    estimated = used.input_tokens is None or used.output_tokens is None
    last = max((r.created_at for r in records), default=datetime.now(UTC).isoformat())
    return Spent(used.calls, read, written, estimated, used.cost_usd), last[:10]
