"""Redis: Celery's settings for it, and the little that we keep there ourselves."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from kombu.utils.url import maybe_sanitize_url

from rubric_assets.defs.settings import BROKER_VARIABLE, Settings
from rubric_assets.errors import InputError

LEASE_SECONDS = 10
"""A worker that is silent for so long counts as dead, and its step goes back in the queue."""
_KEPT_SECONDS = 24 * 3600
_LEASES = "unacked_index"

CELERY_SETTINGS: dict[str, Any] = {
    "accept_content": ["json"],
    "task_serializer": "json",
    "result_serializer": "json",
    "task_default_queue": "dagster",
    # A step stays in Redis until it has ended, and no worker holds one that it has not begun.
    "task_acks_late": True,
    "task_reject_on_worker_lost": True,
    "worker_prefetch_multiplier": 1,
    "broker_transport_options": {
        "visibility_timeout": LEASE_SECONDS,
        "unacked_index_key": _LEASES,
        "unacked_mutex_expire": LEASE_SECONDS,
        "unacked_restore_interval": 1,
        "unacked_restore_throttle": 1,
    },
}


class Broker:
    def __init__(self) -> None:
        self.url = Settings().broker_url
        if not self.url.startswith(("redis://", "rediss://")):
            raise InputError(f"set {BROKER_VARIABLE} to a URL like redis://:PASSWORD@HOST:6379/0")
        try:
            self._redis: Any = redis.Redis.from_url(
                self.url, decode_responses=True, socket_timeout=30, socket_connect_timeout=10
            )
        except ValueError:
            raise InputError(
                f"{BROKER_VARIABLE} is not a valid URL; percent-encode the password in it"
            ) from None

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except redis.RedisError as error:
            raise InputError(
                f"cannot reach the cluster at {maybe_sanitize_url(self.url)}: {error}\n"
                f"Start it with `rubrics cluster`, or unset {BROKER_VARIABLE} and DAGSTER_HOME to "
                "run without it. A rerun resumes the work."
            ) from None

    def announce_worker(self, name: str) -> None:
        self._redis.set(f"rubrics:worker:{name}", "", ex=LEASE_SECONDS)

    def count_workers(self) -> int:
        return len(set(self._redis.scan_iter("rubrics:worker:*", count=10_000)))

    def renew_lease(self, delivery_tag: str) -> None:
        self._redis.zadd(_LEASES, {delivery_tag: time.time()}, xx=True)

    def count_delivery(self, task_id: str) -> int:
        """How often a worker has begun this task, this time included."""
        key = f"rubrics:deliveries:{task_id}"
        deliveries: int = self._redis.pipeline().incr(key).expire(key, _KEPT_SECONDS).execute()[0]
        return deliveries

    def say(self, listener: str, text: str) -> None:
        key = f"rubrics:said:{listener}"
        self._redis.pipeline().rpush(key, text).expire(key, _KEPT_SECONDS).execute()

    def hear(self, listener: str) -> Iterator[str]:
        while (text := self._redis.lpop(f"rubrics:said:{listener}")) is not None:
            yield text
