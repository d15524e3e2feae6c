"""Dagster's Celery executor, set up from the environment so that no run stores the password."""

import warnings
from typing import Any

import dagster as dg
from dagster_celery.executor import CeleryExecutor

from rubric_assets.defs.cluster.broker import CELERY_SETTINGS, Broker
from rubric_assets.defs.instance import process_tag

NO_WORKER = "No worker is connected, so steps wait. Start one with `rubrics cluster --worker`."

# It declares its one task anew for every step.
warnings.filterwarnings("ignore", message="Task name 'execute_plan' is already registered")


class _Executor(CeleryExecutor):
    def execute(self, plan_context: Any, execution_plan: Any) -> Any:
        # The run lives as long as this process does, whatever becomes of a worker.
        plan_context.instance.add_run_tags(plan_context.run_id, process_tag())
        if not Broker().count_workers():
            plan_context.log.warning(NO_WORKER)
        return super().execute(plan_context, execution_plan)


@dg.executor(name="celery", requirements=dg.multiple_process_executor_requirements())
def cluster_executor(_: dg.InitExecutorContext) -> dg.Executor:
    url = Broker().url
    no_retries = CeleryExecutor.for_cli().retries
    return _Executor(no_retries, broker=url, backend=url, config_source=CELERY_SETTINGS)
