"""The second check of each claimed difference, by a reader told to refute it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel

from rubric_assets.audit.citing import Citing
from rubric_assets.audit.reader import Reader, prompt
from rubric_assets.audit.statement import Effect, Entry, Outcome, SecondCheck
from rubric_assets.judging.evidence.kinds import kind_of
from rubric_assets.judging.prompting import fenced
from rubric_assets.judging.reading.sizes import tokens
from rubric_assets.judging.replies import Quote
from rubric_assets.llm.interface import Answer, Model

CHECK_TOKENS = 250
_CLAIMS = {
    "differs": "the repository differs from this",
    "absent": "the repository has nothing that does this",
    "unmentioned": "the code does this, and the paper never says so",
    None: "the repository does not meet this",
}


class Check(BaseModel):
    claim: int
    reasoning: str
    citations: list[Quote] = []
    outcome: Outcome
    summary: str = ""
    effect: Effect
    same_as: int | None = None


class Checks(BaseModel):
    checks: list[Check]


def accuses(entry: Entry) -> bool:
    """A missing log accuses nobody."""
    failed = entry.verdict is None or (entry.verdict == "fail" and (entry.share or 0) >= 0)
    return failed and entry.finding in _CLAIMS


def batches(claims: Sequence[Entry], reader: Reader) -> Iterator[list[Entry]]:
    """Few and large, with differences first: only within one can a shared cause be seen."""
    batch: list[Entry] = []
    used, most = 0, reader.reply_tokens // CHECK_TOKENS
    for claim in sorted(claims, key=lambda entry: entry.finding == "absent"):
        size = tokens(_worded(0, claim, reader))
        if batch and (used + size > reader.question_tokens or len(batch) >= most):
            yield batch
            batch, used = [], 0
        batch.append(claim)
        used += size
    if batch:
        yield batch


async def check(
    batch: Sequence[Entry], reader: Reader, model: Model, citing: Citing
) -> Answer[list[Entry]]:
    def require_each_once(reply: Checks) -> None:
        if sorted(said.claim for said in reply.checks) != list(range(1, len(batch) + 1)):
            raise ValueError(f"give one check for each claim from 1 to {len(batch)}")

    claims = "\n\n".join(_worded(n, claim, reader) for n, claim in enumerate(batch, start=1))
    about = [" ".join([claim.text, *(c.path for c in claim.citations)]) for claim in batch]
    request = reader.request(prompt("check", claims=claims), about)
    request = replace(request, reply_tokens=CHECK_TOKENS * len(batch))
    answer = await model.structured(request, Checks, require_each_once)
    checked: dict[int, Entry] = {}
    for said in sorted(answer.value.checks, key=lambda said: said.claim):
        claim = batch[said.claim - 1]
        claim = replace(claim, call_ids=(*claim.call_ids, *answer.call_ids))
        checked[said.claim] = _after(claim, said, checked.get(said.same_as or 0), citing)
    return Answer(list(checked.values()), answer.call_ids)


def _after(claim: Entry, said: Check, cause: Entry | None, citing: Citing) -> Entry:
    """Neither an accusation nor an acquittal stands without lines that are in the file."""
    own = tuple(cited for cited in citing.of_quotes(said.citations) if cited.holds)
    known = {(cited.path, cited.start_line) for cited in claim.citations}
    citations = (*claim.citations, *(c for c in own if (c.path, c.start_line) not in known))
    outcome = said.outcome
    lacks_lines = claim.finding in ("differs", "unmentioned") and not any(
        c.holds for c in citations
    )
    lacks_words = claim.verdict is None and claim.finding == "differs" and not claim.quote
    if outcome == "upheld" and (lacks_words or lacks_lines):
        outcome = "unsure"
    same_as = None
    if outcome == "upheld" and cause and cause.check and cause.check.outcome == "upheld":
        same_as = cause.check.same_as or cause.id
    second = SecondCheck(outcome, said.reasoning, said.summary.strip(), said.effect, same_as)
    claim = replace(claim, citations=citations, check=second, doubtful=outcome != "upheld")
    if outcome == "withdrawn" and claim.verdict and any(kind_of(c.path) != "prose" for c in own):
        return replace(claim, verdict="pass", finding="met")
    return claim


def _worded(number: int, claim: Entry, reader: Reader) -> str:
    subject = "Criterion" if claim.verdict else "Observation"
    lines = [f"{subject}: {' > '.join([*claim.context, claim.text])}"]
    if claim.quote:
        lines.append(f"The paper ({claim.place}): {claim.quote}")
    is_own_statement = claim.verdict is None and claim.finding == "differs"
    said = "the code contradicts the paper in this" if is_own_statement else _CLAIMS[claim.finding]
    lines.append(f"Claimed: {said}. {claim.reasoning}")
    for cited in (cited for cited in claim.citations if cited.holds):
        code = "\n".join(cited.lines) if cited.path in reader.view.unseen else cited.quote
        lines.append(f"Cited, in {cited.path}:\n{code}")
    return fenced(f"claim {number}", "\n".join(lines))
