"""What `rubrics run` says at its end."""

import os
import re
from itertools import groupby
from typing import Any

from rubric_assets.cli.output import note, print_table, print_text
from rubric_assets.measures import headline_metrics
from rubric_assets.study.study import Study

_WARNINGS_SHOWN = 5
_SCORES_SHOWN = 60


def print_results(study: Study, summary: dict[str, Any]) -> None:
    if not study.papers:
        print_text(f"{study.spec.papers.path} holds no papers yet; `rubrics add` puts one there.")
        return
    if not any(source.reference for source in study.sources.values()) and summary["scores"]:
        scores = summary["scores"]
        cut = (
            f", the first {_SCORES_SHOWN} of {len(scores):,}" if len(scores) > _SCORES_SHOWN else ""
        )
        rows = [tuple(row.values()) for row in scores[:_SCORES_SHOWN]]
        print_table(
            ("rubric", "candidate", "score", "judged"), rows, f"{study.spec.name}: scores{cut}"
        )
        summary = summary | {"leaderboard": []}
    if rows := summary["leaderboard"]:
        print_text("")
        figures = _figures(study)
        print_table(
            ("setting", "model", "papers", "criteria", *figures.values()),
            [
                (
                    *(row["setting"], row["model"], row["n_papers"]),
                    row["n_criteria"] and round(row["n_criteria"]),
                    *(_figure(row, figure) for figure in figures),
                )
                for row in rows
            ],
            f"{study.spec.name}: agreement with the reference rubrics",
        )
    print_text("\n".join(filter(None, _remarks(study, summary))))
    print_text(
        f"\nNext:\n  open {os.path.relpath(summary['report'])}\n"
        "  rubrics ui                     (in a checkout: make ui)\n"
        '  rubrics sql "FROM leaderboard"'
    )


def print_problems(summary: dict[str, Any]) -> None:
    warnings, failures = summary["warnings"], summary["failures"]
    for notice in summary["notices"]:
        note(f"Warning: {notice['message']}")
    if mixed := sorted({row["made"] for row in summary["methods"] if row["mixed"]}):
        note(f"\nThese results mix methods: {', '.join(mixed)}. See the view `methods`.")
    if summary["outdated"]:
        note(
            f"\n{summary['outdated']} results were made by an earlier method, or from an earlier "
            "reading of their files. They stay. `plan --upgrade` prices redoing them."
        )
    if warnings:
        note(f"\n{len(warnings)} results are incomplete; a rerun tries them again:")
        note("\n".join(f"  {warning}" for warning in warnings[:_WARNINGS_SHOWN]))
    if failures:
        note(f"\n{len(failures)} failed:")
        for (asset, message), same in groupby(failures, lambda f: (f["asset"], f["message"])):
            keys = [failure["key"] for failure in same]
            more = f" and {len(keys) - 1} more" if len(keys) > 1 else ""
            note(f"  {asset}, {keys[0]}{more}: {message}")
    if summary["waiting"]:
        note(f"\n{len(summary['waiting'])} results wait for replies:")
        for folder, count in summary["open_requests"].items():
            if count:
                are = "1 request is" if count == 1 else f"{count} requests are"
                note(f"  {are} open in {folder}. Answer in replies/, and run again.")
    if summary["stopped"]:
        note(
            "\nThe run stopped, so the results are partial. Fix the cause and run again to resume."
        )


def _figures(study: Study) -> dict[str, str]:
    shown = (m for m in headline_metrics() if m.basis != "reading" or study.spec.metrics.model)
    return {metric.name: metric.title for metric in shown}


def _figure(row: dict[str, Any], figure: str) -> object:
    if _has_fewer_papers(row, figure):
        return f"{row[figure]:.3f} ({row[f'{figure}_papers']})"
    return row[figure]


def _has_fewer_papers(row: dict[str, Any], figure: str) -> bool:
    return row[figure] is not None and row[f"{figure}_papers"] < row["n_papers"]


def _remarks(study: Study, summary: dict[str, Any]) -> list[str | None]:
    rows, spec, figures = summary["leaderboard"], study.spec, _figures(study)
    judges = ", ".join(sorted({row["judge"] for row in rows if row["judge"]}))
    shares = [row["judged_share"] for row in rows if row["judged_share"] is not None]
    judged = f"verdicts on {min(shares):.1%} of the weight" if shares else "no verdict yet"
    if shares and (summary["waiting"] or summary["stopped"] or summary["failures"]):
        judged += " behind these figures, which leave out the work that is not done"
    has_gaps = any(row[figure] is None for row in rows for figure in figures)
    return [
        f"Judge: {judges}, with {judged}." if judges else None,
        "`extract` uses no model: it is the floor that a model has to beat."
        if any(row["origin"] == "floor" for row in rows)
        else None,
        "A dash: no reference rubric, too few judged candidates, or scores that do not vary."
        if has_gaps
        else None,
        "In brackets: the papers behind a figure that the others do not have."
        if any(_has_fewer_papers(row, figure) for row in rows for figure in figures)
        else None,
        f"Left out of the means: {study.skill_paper}, which supplied the skill."
        if study.skill_paper in study.papers
        else None,
        "The view `trust` and the report say which damage each rubric noticed."
        if spec.trust
        else None,
        f"{summary['check_warnings']} checks warn; see the table check_results."
        if summary["check_warnings"]
        else None,
        *(_small_model_remark(study, name) for name in spec.generate.models),
    ]


def _small_model_remark(study: Study, name: str) -> str | None:
    config = study.spec.models[name]
    # Model names carry their size: 135M or 360M, against 8B.
    if not config.traits.in_process or not re.search(r"\d+M\b", config.model, re.IGNORECASE):
        return None
    lines = study.spec_file.text.splitlines()
    line = next((n for n, text in enumerate(lines, start=1) if config.model in text), 1)
    return (
        f"\n{config.model} is so small that it writes poor rubrics: these figures\n"
        "show the pipeline, not the method. For a real model, set OPENAI_API_KEY and change\n"
        f"line {line} of {os.path.relpath(study.spec_file.path)} to\n  {name}: {{model: gpt-5.4}}"
    )
