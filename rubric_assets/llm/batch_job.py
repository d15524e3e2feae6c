"""One batch at the provider, with a file that lets any later process carry on with it."""

import json
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubric_assets.files import write_atomic
from rubric_assets.llm.call import Labels, Sent
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.refusals import Cause, RefusalError, refusal_in_batch
from rubric_assets.llm.replies import Completion

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_FORMAT = 1
_OVER = ("completed", "failed", "expired", "cancelled")


@dataclass
class Outcome:
    replies: dict[str, str] = field(default_factory=dict)
    refusals: dict[str, RefusalError] = field(default_factory=dict)
    failure: str | None = None
    """Why the batch as a whole came to nothing."""


@dataclass
class BatchJob:
    path: Path
    config: ModelConfig
    sent: dict[str, Sent]
    file_id: str | None = None
    batch_id: str | None = None

    @classmethod
    def begin(cls, folder: Path, config: ModelConfig, sent: list[Sent]) -> "BatchJob":
        job = cls(folder / f"{uuid.uuid4().hex}.json", config, {each.key: each for each in sent})
        job._save()
        return job

    @classmethod
    def all_in(cls, folder: Path) -> list["BatchJob"]:
        jobs = []
        for path in sorted(folder.glob("[!.]*.json")):
            saved = json.loads(path.read_bytes())
            sent = {s["key"]: Sent(**s | {"labels": Labels(**s["labels"])}) for s in saved["sent"]}
            config = ModelConfig.model_validate(saved["config"])
            jobs.append(cls(path, config, sent, saved["file_id"], saved["batch_id"]))
        return jobs

    @property
    def name(self) -> str:
        return self.path.stem

    async def submit(self, client: "AsyncOpenAI", requests: bytes) -> None:
        """Each step is saved before the next, and only the last one costs money."""
        uploaded = await client.files.create(file=(f"{self.name}.jsonl", requests), purpose="batch")
        self.file_id = uploaded.id
        self._save()
        batch = await client.batches.create(
            input_file_id=uploaded.id, endpoint="/v1/chat/completions", completion_window="24h"
        )
        self.batch_id = batch.id
        self._save()

    async def outcome(self, client: "AsyncOpenAI") -> Outcome | None:
        """None while the provider works on it."""
        import openai

        batch_id = self.batch_id or await self._find(client)
        if batch_id is None:
            return Outcome()
        try:
            batch = await client.batches.retrieve(batch_id)
            if batch.status not in _OVER:
                return None
            file_ids = filter(None, (batch.output_file_id, batch.error_file_id))
            files = [(await client.files.content(file_id)).content for file_id in file_ids]
        except openai.NotFoundError:
            # The key may be another account's. Forgetting the batch would then pay for it twice.
            gone = f"batch {batch_id} is unknown; if it is gone for good, delete {self.path}"
            raise RefusalError(Cause.REJECTED, gone) from None
        outcome = self._read(b"\n".join(files))
        if batch.status in ("failed", "cancelled"):
            errors = (batch.errors and batch.errors.data) or []
            reasons = "".join(f": {error.message}" for error in errors[:1])
            outcome.failure = f"batch {batch_id} ended as {batch.status}{reasons}"
        return outcome

    def end(self) -> None:
        self.path.unlink()

    async def _find(self, client: "AsyncOpenAI") -> str | None:
        """A process may have died after the provider made the batch, before saving its id."""
        if self.file_id:
            async for batch in client.batches.list(limit=100):
                if batch.input_file_id == self.file_id:
                    self.batch_id = batch.id
                    self._save()
                    break
        return self.batch_id

    def _read(self, results: bytes) -> Outcome:
        lines = (
            Completion.parse(line.decode(errors="replace")).body for line in results.splitlines()
        )
        by_key: dict[Any, dict[str, Any]] = {line.get("custom_id"): line for line in lines}
        outcome = Outcome()
        for key in self.sent:
            line = by_key.get(key, {"error": "the batch ended without this request"})
            raw, refusal = refusal_in_batch(line)
            if refusal:
                outcome.refusals[key] = refusal
            else:
                outcome.replies[key] = raw
        return outcome

    def _save(self) -> None:
        saved = {
            "format": _FORMAT,
            "config": self.config.model_dump(mode="json"),
            "file_id": self.file_id,
            "batch_id": self.batch_id,
            "sent": [asdict(each) for each in self.sent.values()],
        }
        write_atomic(self.path, json.dumps(saved))
