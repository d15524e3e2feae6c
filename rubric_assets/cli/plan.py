from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text
from rubric_assets.cli.run import upgrade_option
from rubric_assets.project import Project
from rubric_assets.ranges import Range

if TYPE_CHECKING:
    from rubric_assets.study.pricing import PricedStage

_AMOUNTS = ("calls", "input_tokens", "output_tokens", "cost_usd")


@click.command()
@click.argument("spec", type=click.Path(path_type=Path))
@upgrade_option
@json_option
def plan(spec: Path, upgrade: bool, as_json: bool) -> None:
    """Estimate the calls, tokens and money that a run still needs. It calls no model."""
    from rubric_assets.llm.ledger import counted_by_experiment
    from rubric_assets.spec.loading import read_spec_file
    from rubric_assets.study.pricing import plan_study
    from rubric_assets.study.results import notices
    from rubric_assets.study.study import RunMode, Study

    study = Study(read_spec_file(spec), Project(), RunMode(upgrade=upgrade))
    planned = plan_study(study, note)
    for cause in planned.left_out:
        note(f"Left out of the plan: {cause}")
    for kind, message in notices(study):
        if kind != "review":  # Whether one applies shows only once its rubric is written.
            note(f"Warning: {message}")
    if planned.n_outdated and not upgrade:
        note(f"{planned.n_outdated} results of an earlier method stay; --upgrade prices them.")
    rows = [{"stage": s.stage, "model": s.forecast.model, **_amounts([s])} for s in planned.stages]
    total, budget = _amounts(planned.stages), study.spec.budget_usd
    so_far = counted_by_experiment(study.project.responses).get(study.spec.name, 0.0)
    if as_json:
        head = {"experiment": study.spec.name, "budget_usd": budget, "spent_usd": so_far}
        print_json({**head, **total, "outdated": planned.n_outdated, "stages": rows})
        return
    print_table(
        ("stage", "model", "calls", "input tokens", "output tokens", "cost, $", "calls stored"),
        [
            (row["stage"], row["model"], *(_shown(row, a) for a in _AMOUNTS), row["stored_calls"])
            for row in (*rows, {"stage": "total", "model": "", **total})
        ],
        f"{study.spec.name}: what a run still needs",
    )
    print_text(_advice(total, budget, so_far))


def _amounts(stages: "list[PricedStage]") -> dict[str, Any]:
    """Each amount as the middle of its range, with the range beside it."""
    amounts: dict[str, Any] = {"stored_calls": sum(stage.forecast.stored_calls for stage in stages)}
    for name in _AMOUNTS:
        is_money = name == "cost_usd"
        parts = [getattr(stage if is_money else stage.forecast, name) for stage in stages]
        total: Range | None = None if None in parts else sum(parts, Range())
        ends = (total.low, (total.low + total.high) / 2, total.high) if total else (None,) * 3
        for suffix, value in zip(("_low", "", "_high"), ends, strict=True):
            amounts[name + suffix] = value and round(value, 6 if is_money else None)
    return amounts


def _shown(row: dict[str, Any], amount: str) -> str:
    if row[amount] is None:
        return "no price"
    style = ",.2f" if amount == "cost_usd" else ",.0f"
    return " to ".join(dict.fromkeys(f"{row[amount + end]:{style}}" for end in ("_low", "_high")))


def _advice(total: dict[str, Any], budget: float | None, so_far: float) -> str:
    if not total["calls_high"]:
        return "A run would call no model."
    lines = ["Ranges cover rubrics that are not written yet, and the unknown length of replies."]
    if budget is None:
        lines.append(f"Spent so far: ${so_far:,.2f}. The spec sets no `budget_usd`.")
    else:
        lines.append(f"Spent so far: ${so_far:,.2f} of a budget of ${budget:,.2f}.")
        if so_far + (total["cost_usd_high"] or 0) > budget:
            lines.append("The run may stop at the budget; raise it and run again to resume.")
    return "\n".join(lines)
