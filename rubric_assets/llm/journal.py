"""What all the processes of a project know together: calls in flight, money spent, pauses.

It is a file of events that each process follows and appends to under one lock. Its first line is
a snapshot, renewed when the file grows, so that joining takes the same time in any study.
"""

import json
import os
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout, lock_descriptor, unlock_descriptor

from rubric_assets.files import write_atomic
from rubric_assets.llm.ledger import counted_by_experiment
from rubric_assets.llm.store import ResponseStore

PROVIDER = "provider"
"""Owns the holds of submitted batches, which outlive every process."""
_RENEW_AFTER_BYTES = 1_000_000


class Hold(NamedTuple):
    """A call in flight: it has its request to itself, a place at its model, and money set aside."""

    owner: str
    throttle: str
    experiment: str
    kind: str
    """Calls of one kind miss their estimates in like ways."""
    estimate_usd: float
    held_usd: float


class Journal:
    def __init__(self, store: ResponseStore) -> None:
        self.owner = uuid.uuid4().hex[:16]
        self.holds: dict[str, Hold] = {}
        self.in_flight: Counter[str] = Counter()
        self.spent: dict[str, float] = {}
        self.overrun: dict[str, float] = {}
        """For each kind of call, the highest ratio of cost to estimate so far."""
        self.paused_until: dict[str, float] = {}
        self._store = store
        self._folder = store.root / "live"
        self._path = self._folder / "journal.v1"
        self._lock: int | None = None
        self._alive = self._life_sign(self.owner)
        self._generation: bytes | None = None
        self._offset = self._snapshot_bytes = 0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Catch up with the others, and keep them waiting. Never await within."""
        if self._lock is None:
            self._alive.acquire()
            self._lock = os.open(self._folder / "journal.lock", os.O_RDWR | os.O_CREAT, 0o666)
        lock_descriptor(self._lock, poll_interval=0.002)
        try:
            try:
                self._catch_up()
            except (FileNotFoundError, ValueError, TypeError):
                self._rebuild()
            if self._offset - self._snapshot_bytes > _RENEW_AFTER_BYTES:
                self._renew()
            yield
        finally:
            unlock_descriptor(self._lock)

    def hold(self, key: str, hold: Hold) -> None:
        self._append("hold", key, hold)

    def settle(self, key: str, usd: float, overrun: float | None = None) -> None:
        self._append("settle", key, usd, overrun)

    def pause(self, throttle: str, until: float) -> None:
        self._append("pause", throttle, until)

    def free_the_dead(self) -> None:
        """Settle for killed processes. A call that was cut short may have been billed."""
        for owner in {hold.owner for hold in self.holds.values()} - {self.owner, PROVIDER}:
            try:
                with self._life_sign(owner).acquire(blocking=False):
                    pass
            except Timeout:
                continue
            for key, hold in list(self.holds.items()):
                if hold.owner == owner:
                    record = self._store.get(key)
                    self.settle(key, record.counted_usd if record else hold.estimate_usd)
            Path(self._life_sign(owner).lock_file).unlink(missing_ok=True)
        for key, hold in list(self.holds.items()):
            # A batch whose file the user has deleted will never be collected.
            if hold.owner == PROVIDER and not any(self._store.root.glob(f"batches/*/{key}.json")):
                self.settle(key, hold.estimate_usd)

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None
            self._alive.release()
            Path(self._alive.lock_file).unlink(missing_ok=True)

    def _life_sign(self, owner: str) -> FileLock:
        """The system takes this lock from a process when it dies."""
        return FileLock(self._folder / f"{owner}.alive", thread_local=False)

    def _append(self, *event: Any) -> None:
        # The line break comes first, to end a line that a full disk left unfinished.
        line = b"\n" + json.dumps(event).encode()
        with self._path.open("ab") as file:
            file.write(line)
        self._offset += len(line)
        self._apply(*event)

    def _catch_up(self) -> None:
        with self._path.open("rb") as file:
            generation = file.read(32)
            if generation != self._generation or os.fstat(file.fileno()).st_size < self._offset:
                self._load(json.loads(file.readline()))
                self._generation = generation
                self._offset = self._snapshot_bytes = file.tell()
            file.seek(self._offset)
            news = file.read()
        self._offset += len(news)
        for line in news.splitlines():
            try:
                event = json.loads(line)
            except ValueError:
                continue
            self._apply(*event)

    def _apply(self, action: str, key: str, *values: Any) -> None:
        if action == "pause":
            self.paused_until[key] = max(self.paused_until.get(key, 0.0), values[0])
        elif action == "hold":
            self.holds[key] = Hold(*values[0])
            self.in_flight[self.holds[key].throttle] += 1
        elif hold := self.holds.pop(key, None):
            usd, overrun = values
            self.in_flight[hold.throttle] -= 1
            self.spent[hold.experiment] = self.spent.get(hold.experiment, 0.0) + usd
            if overrun is not None:
                self.overrun[hold.kind] = max(self.overrun.get(hold.kind, 0.0), overrun)

    def _load(self, snapshot: list[Any]) -> None:
        holds, self.spent, self.overrun, self.paused_until = snapshot
        self.holds = {key: Hold(*hold) for key, hold in holds.items()}
        self.in_flight = Counter(hold.throttle for hold in self.holds.values())

    def _rebuild(self) -> None:
        """In place of a lost journal: what the stored replies cost, and the batches still open."""
        self.spent = counted_by_experiment(self._store.root)
        for path in self._store.root.glob("batches/*/[!.]*.json"):
            with suppress(FileNotFoundError, ValueError, LookupError):
                sent = json.loads(path.read_bytes())["sent"]
                usd = sum(each["estimate_usd"] for each in sent)
                experiment = sent[0]["labels"]["experiment"]
                self.holds.setdefault(path.stem, Hold(PROVIDER, PROVIDER, experiment, "", usd, usd))
        self._renew()

    def _renew(self) -> None:
        snapshot = [self.holds, self.spent, self.overrun, self.paused_until]
        write_atomic(self._path, f"{uuid.uuid4().hex}{json.dumps(snapshot)}\n")
        self._catch_up()
