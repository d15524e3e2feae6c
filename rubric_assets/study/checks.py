"""Running a Great Expectations suite on the stored rows of a partition."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from rubric_assets.study.study import Check, Stage, Study
from rubric_assets.warehouse.tables.provenance import CheckResultRow

Record = dict[str, Any]
_EXAMPLES_SHOWN = 5


def run_checks(
    study: Study, stage: Stage, paper: str, refusals: Sequence[Exception]
) -> list[CheckResultRow]:
    records = cache(lambda read: read(study, stage, paper))
    results = []
    for check in stage.checks:
        checked = records(check.records)
        faults = _faults(check, checked) if checked else []
        faults += [str(error) for error in refusals if stage.strict and check.refuses(error)]
        results.append(
            CheckResultRow(
                paper=paper or None,
                asset=stage.name,
                check_name=check.name,
                blocking=check.blocking,
                passed=not faults,
                n_rows=len(checked),
                n_unexpected=len(faults),
                detail="; ".join(faults[:_EXAMPLES_SHOWN]),
            )
        )
    return results


def _faults(check: Check, records: list[Record]) -> list[str]:
    import great_expectations as gx
    import pandas as pd

    batch = _batch_definition().get_batch({"dataframe": pd.DataFrame(records)})
    suite = gx.ExpectationSuite(
        name=check.name,
        expectations=[getattr(gx.expectations, name)(**kw) for name, kw in check.expectations],
    )
    faults = []
    for outcome in batch.validate(suite, result_format="COMPLETE").results:
        if outcome.success:
            continue
        column = outcome.expectation_config.kwargs["column"]
        faults += [
            f"{records[index]['where']}: {column} is {str(records[index][column])[:80]!r}"
            for index in outcome.result.get("unexpected_index_list", ())
        ] or [f"{outcome.expectation_config.type} on {column} could not be evaluated"]
    return list(dict.fromkeys(faults))


@cache
def _batch_definition() -> Any:
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("warehouse").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("partition")
