"""The same assets on Celery workers, with Redis and Postgres. It needs the `cluster` extra."""

from importlib.util import find_spec

from rubric_assets.errors import InputError

if not all(find_spec(name) for name in ("dagster_celery", "dagster_postgres", "redis")):
    raise InputError(
        "a cluster needs the `cluster` extra: run `make cluster` in the checkout, or "
        "`pip install '.[cluster]'` there. To run without one, unset RUBRICS_BROKER_URL"
    )
