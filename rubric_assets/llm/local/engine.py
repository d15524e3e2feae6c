"""One thread for each local model. Calls that wait together are written together."""

import queue
import threading
import time
from concurrent.futures import Future
from functools import cache

from rubric_assets.errors import CallError, RubricsError
from rubric_assets.llm.local.job import Job, Written

_MAX_ROWS = 8
_GATHER_S = 0.03


class Engine:
    def __init__(self, name: str, revision: str | None, device: str) -> None:
        self._name, self._revision, self._device = name, revision, device
        self._queue: queue.Queue[tuple[Job, Future[Written]]] = queue.Queue()
        threading.Thread(target=self._serve, name=f"model {name}", daemon=True).start()

    def submit(self, job: Job) -> Future[Written]:
        future: Future[Written] = Future()
        future.set_running_or_notify_cancel()
        self._queue.put((job, future))
        return future

    def _serve(self) -> None:
        while True:
            waiting = [self._queue.get()]
            try:
                from rubric_assets.llm.local.network import load_network

                network = load_network(self._name, self._revision, self._device)
                time.sleep(_GATHER_S)
                while len(waiting) < _MAX_ROWS and not self._queue.empty():
                    waiting.append(self._queue.get())
                network.write(waiting)
            except Exception as error:
                known = isinstance(error, RubricsError)
                for _, future in waiting:
                    if not future.done():
                        future.set_exception(
                            error if known else CallError(f"{self._name}: {error!r}")
                        )


@cache
def open_engine(name: str, revision: str | None, device: str) -> Engine:
    return Engine(name, revision, device)
