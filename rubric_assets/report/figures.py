"""The report's charts, drawn by matplotlib as SVG."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rubric_assets.measures import METRICS, headline_metrics
from rubric_assets.report.results import Record, Results, arm_name

_BLUE, _ORANGE, _GREY = "#2563a8", "#c8641e", "#7b8494"
_KINDS = {"Code Development": _BLUE, "Code Execution": "#9cc3e6", "Result Analysis": _ORANGE}
_LEVELS = {1: "#e3edf7", 2: "#b5d0ea", 3: "#76a7d6", 4: "#3a78b8", 5: "#16406f"}
_WIDTH, _COLUMNS, _MOST_PANELS = 10.5, 5, 15
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa3af",
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    svg: str


Drawing = Callable[[Results, Figure], str | None]
"""Draws on the figure and returns the caption, or None where there is nothing to draw."""


def draw(drawing: Drawing, results: Results) -> Chart | None:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # Text stays text, so the browser finds a font for scripts that matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, out = Figure(layout="constrained"), io.StringIO()
        if (caption := drawing(results, figure)) is None:
            return None
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
    return Chart(drawing.__name__, caption, out.getvalue())


def ranking(results: Results, figure: Figure) -> str | None:
    rows = results.leaderboard
    metrics = [metric.name for metric in headline_metrics() if results.has(metric.name)]
    if not metrics:
        return None
    figure.set_size_inches(_WIDTH, 0.8 + 0.28 * len(rows))
    panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
    for axes, metric in zip(panels, metrics, strict=True):
        for y, row in enumerate(rows):
            if row[metric] is not None:
                colour = {"generated": _BLUE, "imported": _ORANGE}.get(row["origin"], _GREY)
                axes.plot(row[metric], y, "o", color=colour)
                if row[f"{metric}_low"] is not None:
                    axes.plot([row[f"{metric}_low"], row[f"{metric}_high"]], [y, y], color=colour)
        axes.set_title(METRICS[metric].title)
        axes.set_xlim(_whole_scale(axes.dataLim.x0))
        axes.grid(axis="x", color="#e8ebef")
        axes.tick_params(axis="y", length=0)
    _label_rows(panels[0], [arm_name(row) for row in rows])
    judge = f" Judge: {results.judge}." if METRICS[results.metric].basis == "scores" else ""
    return f"Means over papers with 95% intervals.{judge}"


def score_scatter(results: Results, figure: Figure) -> str | None:
    pairs = results.of(
        "score_pairs",
        "AND NOT synthetic AND NOT excluded AND score - reference_score IS NOT NULL "
        "ORDER BY model, setting, rubric_id, candidate",
    )
    arms = _grouped(pairs, arm_name)
    if not arms:
        return None
    for axes, (name, rows) in zip(
        _panels(figure, len(arms), _COLUMNS, 2.1), arms.items(), strict=True
    ):
        x, y = ([row[key] for row in rows] for key in ("reference_score", "score"))
        axes.plot([0, 1], [0, 1], color="#c9ced6", linewidth=1)
        axes.plot(x, y, "o", color=_BLUE, alpha=0.5, markersize=4, markeredgewidth=0)
        axes.set(title=_printable(name), aspect="equal", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    figure.supxlabel("Score under the reference", fontsize=9)
    figure.supylabel("Score under the setting", fontsize=9)
    return (
        f"Above the line, the setting is more lenient than the reference. Judge: {results.judge}."
    )


def quality_cost(results: Results, figure: Figure) -> str | None:
    metric = results.metric
    rows = results.of("quality_cost", f"AND {metric} IS NOT NULL ORDER BY model, setting")
    priced = any(row["usd_per_rubric"] for row in rows)
    key, unit = ("usd_per_rubric", "Dollars") if priced else ("tokens_per_rubric", "Tokens")
    rows = [row for row in rows if row[key] is not None]
    if len(rows) < 2 or not any(row[key] for row in rows):
        return None
    (axes,) = _panels(figure, 1, 1, 3.2)
    _lines(figure, axes, rows, key, metric)
    axes.set(xlabel=f"{unit} to write a rubric", ylabel=METRICS[metric].title)
    axes.set_ylim(_whole_scale(axes.dataLim.y0))
    return "Up and to the left is better. Settings of unknown cost are not drawn."


def importance(results: Results, figure: Figure) -> str | None:
    rows = results.of("importance_distribution", "ORDER BY setting <> 'reference', model, setting")
    if not rows:
        return None
    (axes,) = _panels(figure, 1, 1, 0.7 + 0.25 * len(rows) / len(_LEVELS))
    _stack(axes, rows, "importance", "share", _LEVELS)
    figure.legend(loc="outside upper center", ncols=len(_LEVELS))
    return "Share of criteria at each importance, from 1 (least) to 5."


def category_mix(results: Results, figure: Figure) -> str | None:
    rows = results.of(
        "category_mix",
        "ORDER BY max(n_papers) OVER (PARTITION BY topic) DESC, topic, "
        "setting <> 'reference', model, setting",
    )
    topics = list(_grouped(rows, lambda row: row["topic"]).items())[:_MOST_PANELS]
    if not topics:
        return None
    height = 0.7 + 0.22 * len(_grouped(rows, arm_name))
    panels = _panels(figure, len(topics), 3, height)
    for axes, (topic, part) in zip(panels, topics, strict=True):
        _stack(axes, part, "category", "weight_share", _KINDS)
        axes.set_title(_printable(topic) + " (inferred)" * any(r["topic_inferred"] for r in part))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return "Share of a rubric's weight on each kind of criterion, for the commonest topics."


def thresholds(results: Results, figure: Figure) -> str | None:
    rows = results.of(
        "threshold_sensitivity", "AND metric = 'f1' ORDER BY model, setting, threshold"
    )
    levels = sorted({row["threshold"] for row in rows})
    if len(levels) < 2:
        return None
    (axes,) = _panels(figure, 1, 1, 3)
    _lines(figure, axes, rows, "threshold", "mean")
    axes.set(xlabel="Cosine threshold", ylabel=METRICS["f1"].title, xticks=levels)
    return "Where lines cross, the order of settings depends on the threshold."


def _whole_scale(lowest: float) -> tuple[float, float]:
    """An axis fitted to the data would make a gap of 0.01 look large."""
    return min(lowest, 0) - 0.04, 1.04


def _grouped(rows: list[Record], key: Callable[[Record], str]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def _panels(figure: Figure, count: int, most_columns: int, height: float) -> list[Axes]:
    columns = min(count, most_columns)
    lines = -(-count // columns)
    figure.set_size_inches(_WIDTH, 0.3 + height * lines)
    return [figure.add_subplot(lines, columns, n + 1) for n in range(count)]


def _lines(figure: Figure, axes: Axes, rows: list[Record], x: str, y: str) -> None:
    """A line or a point for each setting, and a legend."""
    arms = _grouped(rows, arm_name)
    lines = [
        axes.plot([row[x] for row in part], [row[y] for row in part], marker=marker)[0]
        for part, marker in zip(arms.values(), cycle("osD^vPX"))
    ]
    names = list(map(_printable, arms))
    figure.legend(lines, names, loc="outside right upper", ncols=1 + len(arms) // 16)


def _stack(axes: Axes, rows: list[Record], part: str, value: str, colours: dict[Any, str]) -> None:
    arms = _grouped(rows, arm_name)
    left = [0.0] * len(arms)
    for name, colour in colours.items():
        widths = [sum(r[value] for r in group if r[part] == name) for group in arms.values()]
        axes.barh(range(len(arms)), widths, left=left, color=colour, label=str(name))
        left = [start + width for start, width in zip(left, widths, strict=True)]
    axes.set_xlim(0, 1)
    axes.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
    _label_rows(axes, list(arms))


def _label_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(_printable, names)))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def _printable(text: str) -> str:
    """XML cannot hold control characters, and a long label would crowd out the chart."""
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= 40 else f"{text[:39]}…"
