import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.cli.output import json_option, print_json, print_table, print_text
from rubric_assets.errors import InputError, RubricsError
from rubric_assets.project import Project

if TYPE_CHECKING:
    from rubric_assets.llm.config import ModelConfig


@click.command("check-model")
@click.argument("spec", required=False, type=click.Path(path_type=Path))
@model_options
@json_option
def check_model(spec: Path | None, model: "ModelConfig | None", as_json: bool) -> None:
    """Try a model's key, schemas, tools and caching, in a few tiny calls.

    Give --model, or a SPEC to try each model that it uses.
    """
    if spec and not model:
        models = _models_of(spec)
    elif model and not spec:
        models = {model.model: model}
    else:
        raise click.UsageError("give either SPEC or --model")
    results = [{"model": name, **asyncio.run(_check(config))} for name, config in models.items()]
    failed = [r["model"] for r in results if any(c["status"] == "fails" for c in r["checks"])]
    if as_json:
        print_json({"ok": not failed, "models": results})
    else:
        for result in results:
            rows = [list(check.values()) for check in result["checks"]]
            print_table(("check", "status", "detail"), rows, result["model"])
            cost = "unknown" if result["cost_usd"] is None else f"${result['cost_usd']:.4f}"
            price = result["price_source"] or "none known"
            print_text(f"Calls: {len(result['call_ids'])}. Cost: {cost}. Price: {price}.\n")
    if failed:
        raise RubricsError(f"a check failed for {', '.join(failed)}")


def _models_of(path: Path) -> "dict[str, ModelConfig]":
    from rubric_assets.spec.loading import load_spec

    if models := load_spec(path).used_models:
        return models
    raise InputError(f"{path}: the spec uses no model")


async def _check(config: "ModelConfig") -> dict[str, Any]:
    from rubric_assets.llm.checking import Finding, ModelCheck
    from rubric_assets.llm.ledger import usage
    from rubric_assets.llm.store import ResponseStore

    responses, now = Project().responses, config.model_copy(update={"batch": False})
    call_ids: list[str] = []
    findings = [Finding("reply", "skipped", "its replies come through files")]
    if not now.deferred:
        async with open_session() as session:
            check = ModelCheck(session.model(now, stage="check"), ResponseStore(responses))
            findings, call_ids = await check.findings(), check.call_ids
    return {
        "checks": [vars(finding) for finding in findings],
        "call_ids": call_ids,
        "cost_usd": usage(responses, call_ids).cost_usd,
        "price_source": config.price_source,
    }
