"""The charts that compare settings."""

import textwrap

from matplotlib.figure import Figure

from rubric_assets.measures import METRICS, headline_metrics
from rubric_assets.report import charts, notes
from rubric_assets.report.results import Results, arm_name

_LEVELS = {1: "#e3edf7", 2: "#b5d0ea", 3: "#76a7d6", 4: "#3a78b8", 5: "#16406f"}


def ranking(results: Results, figure: Figure) -> str | None:
    rows = results.measured
    metrics = [m for m in headline_metrics() if results.has(m.name)]
    if len(rows) < 2 or not metrics:
        return None
    panels = charts.panels(figure, len(metrics), 5, 0.45 + 0.17 * len(rows), 0.2)
    for axes, metric in zip(panels, metrics, strict=True):
        charts.dots(axes, rows, metric.name)
        arrow = {"higher": " ↑", "lower": " ↓"}.get(metric.better, "")
        axes.set_title(textwrap.fill(metric.title, 14) + arrow)
        axes.set_xlim(charts.whole_scale(axes.dataLim.x0))
    charts.label_rows(panels[0], [arm_name(row) for row in rows])
    return f"Each setting against the reference. {notes.INTERVALS} {notes.scoring(results)}"


def score_scatter(results: Results, figure: Figure) -> str | None:
    pairs = results.rows(
        """FROM score_pairs WHERE experiment = $1 AND NOT synthetic AND NOT excluded
            AND score - reference_score IS NOT NULL
            AND least(judged_share, reference_judged_share) >= $2
        ORDER BY model, setting, rubric_id, candidate""",
        results.experiment["min_judged"] or 0,
    )
    arms = charts.grouped(pairs, arm_name)
    if not arms:
        return None
    panels = charts.panels(figure, len(arms), 5, 1.4 if len(arms) > 3 else 1.9, 0.25)
    for axes, (name, rows) in zip(panels, arms.items(), strict=True):
        axes.plot([0, 1], [0, 1], color="#c9ced6", linewidth=1)
        for partial, marker, colour in ((False, "o", charts.BLUE), (True, "X", charts.ORANGE)):
            own = [
                r for r in rows if (r["judged_share"] * r["reference_judged_share"] < 1) == partial
            ]
            x, y = ([row[key] for row in own] for key in ("reference_score", "score"))
            axes.plot(x, y, marker, color=colour, alpha=0.6, markersize=3.5, markeredgewidth=0)
        axes.set(
            title=charts.printable(name, 18), aspect="equal", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1]
        )
    figure.supxlabel("Score under the reference")
    figure.supylabel("Under the setting")
    crosses = " A cross is a score with verdicts missing." * bool(results.n_partial)
    kinder = "Above the line, the setting is kinder than the reference."
    return f"{kinder}{crosses} {notes.scoring(results)}"


def quality_cost(results: Results, figure: Figure) -> str | None:
    metric = results.metric
    rows = results.of("quality_cost", f'AND "{metric}" IS NOT NULL ORDER BY model, setting')
    priced = any(row["usd_per_rubric"] for row in rows)
    key, unit = ("usd_per_rubric", "Dollars") if priced else ("tokens_per_rubric", "Tokens")
    rows = [row for row in rows if row[key] is not None]
    if len(rows) < 2 or not any(row[key] for row in rows):
        return None
    axes = charts.lines(figure, rows, key, metric)
    axes.set(xlabel=f"{unit} to write a rubric", ylabel=METRICS[metric].title)
    axes.set_ylim(charts.whole_scale(axes.dataLim.y0))
    return "Quality against cost, where that is known. Up and to the left is better."


def importance(results: Results, figure: Figure) -> str | None:
    rows = results.of("importance_distribution", "ORDER BY setting <> 'reference', model, setting")
    arms = [arm for arm in charts.grouped(rows, arm_name) if arm not in results.derived]
    if not arms:
        return None
    (axes,) = charts.panels(figure, 1, 1, 0.2 + 0.17 * len(arms))
    charts.stack(axes, arms, rows, "importance", "share", _LEVELS)
    figure.legend(loc="outside upper right", ncols=len(_LEVELS), handlelength=1, columnspacing=1)
    return f"Share of criteria at each importance, from 1 (least) to 5. {notes.not_set(results)}"


def thresholds(results: Results, figure: Figure) -> str | None:
    rows = results.of(
        "threshold_sensitivity", "AND metric = 'f1' ORDER BY model, setting, threshold"
    )
    levels = sorted({row["threshold"] for row in rows})
    if len(levels) < 2:
        return None
    axes = charts.lines(figure, rows, "threshold", "mean")
    axes.set(xlabel="Cosine threshold", ylabel=METRICS["f1"].title, xticks=levels)
    axes.set_ylim(charts.whole_scale(0))
    return "Where lines cross, the order of settings depends on the threshold."
