"""One batch at the provider, with a file that lets any later process carry on with it."""

import json
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rubric_assets.files import write_atomic
from rubric_assets.llm.call import Labels, Sent
from rubric_assets.llm.config import ModelConfig
from rubric_assets.llm.refusals import RefusalError
from rubric_assets.llm.replies import Completion

_FORMAT = 1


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
    submitted_at: str | None = None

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
            jobs.append(
                cls(
                    path,
                    config,
                    sent,
                    saved["file_id"],
                    saved["batch_id"],
                    saved.get("submitted_at"),
                )
            )
        return jobs

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def may_exist(self) -> bool:
        """Submitting got as far as the step that makes the batch."""
        return bool(self.file_id or self.submitted_at)

    @property
    def input_tokens(self) -> int:
        return sum(sent.input_tokens for sent in self.sent.values())

    def note(self, **steps: str) -> None:
        vars(self).update(steps)
        self._save()

    def end(self) -> None:
        self.path.unlink()

    def read(
        self, results: bytes, reply_in: Callable[[dict[str, Any]], tuple[str, RefusalError | None]]
    ) -> Outcome:
        lines = (
            Completion.parse(line.decode(errors="replace")).body for line in results.splitlines()
        )
        by_key: dict[Any, dict[str, Any]] = {line.get("custom_id"): line for line in lines}
        outcome = Outcome()
        for key in self.sent:
            line = by_key.get(key, {"error": "the batch ended without this request"})
            raw, refusal = reply_in(line)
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
            "submitted_at": self.submitted_at,
            "sent": [asdict(each) for each in self.sent.values()],
        }
        write_atomic(self.path, json.dumps(saved))
