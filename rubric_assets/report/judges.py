"""Several judges on the same rubrics: their agreement, their cost, and whose ranking it is."""

from matplotlib.figure import Figure

from rubric_assets.report import charts, notes
from rubric_assets.report.results import BY_ARM, Record, Results, arm_name
from rubric_assets.report.table import ARM, PAPERS, Column, Table, named
from rubric_assets.warehouse.tables.judges import HEADLINE_JUDGE

_BY_JUDGE = f"judge_name <> '{HEADLINE_JUDGE}', judge_name"


def dependence(results: Results) -> str:
    """Whether the ranking of settings depends on the judge; empty where that is not known."""
    rows, names = results.of("judge_rankings", f"ORDER BY {_BY_JUDGE}, {BY_ARM}"), _names(results)
    ranks = {
        judge: {arm_name(row): row["rank"] for row in own}
        for judge, own in charts.grouped(rows, lambda row: names[row["judge_name"]]).items()
        if len(own) > 1
    }
    every = list(dict.fromkeys(map(arm_name, rows)))
    shared = [arm for arm in every if all(arm in own for own in ranks.values())]
    if len(ranks) < 2 or len(shared) < 2:
        return ""
    n_ahead = {
        judge: tuple(sum(own[other] < own[arm] for other in shared) for arm in shared)
        for judge, own in ranks.items()
    }
    best = {
        judge: " and ".join(arm for arm, n in zip(shared, own, strict=True) if not n)
        for judge, own in n_ahead.items()
    }
    scope = "" if shared == every else " That is among the settings which they all take."
    if len(set(n_ahead.values())) == 1:
        return f"All {len(ranks)} judges rank the settings in the same order.{scope}"
    if len(set(best.values())) == 1:
        return f"The judges agree on the best setting, but not on the order of the others.{scope}"
    firsts = "; ".join(f"{arm} under {judge}" for judge, arm in best.items())
    return f"Which setting comes first depends on the judge: {firsts}.{scope}"


def rankings(results: Results) -> Table:
    names, lines = _names(results), dict[str, Record]()
    for row in named(results.of("judge_rankings", f"ORDER BY {_BY_JUDGE}, rank, {BY_ARM}")):
        line = lines.setdefault(row["arm"], {"arm": row["arm"], "n_papers": row["n_papers"]})
        key = f"pearson {row['judge_name']}"
        line |= {key: row["pearson"], f"{key}_low": row["low"], f"{key}_high": row["high"]}
        line[f"place {row['judge_name']}"] = row["rank"]
    columns = [
        column
        for name, label in names.items()
        for column in (
            Column(f"pearson {name}", label, "z.2f"),
            Column(f"place {name}", "Place", "d"),
        )
    ]
    note = (
        f"{dependence(results)} Pearson correlation with the reference's scores, with one judge "
        "on both sides, over the papers that every judge of a setting has. Places are among the "
        "settings that the judge takes, and go by the means, whether "
        f"or not a gap is beyond noise. {notes.INTERVALS}"
    )
    title = "Does the ranking depend on the judge?"
    return Table("judge_rankings", title, note, [ARM, *columns, PAPERS], list(lines.values()))


def judge_ranking(results: Results, figure: Figure) -> str | None:
    rows, names = results.of("judge_rankings", f"ORDER BY {_BY_JUDGE}, rank"), _names(results)
    arms = list(charts.grouped(rows, arm_name))
    by_judge = charts.grouped(rows, lambda row: names[row["judge_name"]])
    if len(arms) < 2 or len(by_judge) < 2:
        return None
    lowest = min(row["pearson"] if row["low"] is None else row["low"] for row in rows)
    panels = charts.panels(figure, len(by_judge), 4, 0.45 + 0.17 * len(arms), 0.2)
    for axes, (judge, own) in zip(panels, by_judge.items(), strict=True):
        by_arm = {
            arm_name(r): r | {"pearson_low": r["low"], "pearson_high": r["high"]} for r in own
        }
        charts.dots(axes, [by_arm.get(arm) for arm in arms], "pearson")
        axes.set(title=charts.printable(judge, 24), xlim=charts.whole_scale(lowest))
    charts.label_rows(panels[0], arms)
    figure.supxlabel("Pearson correlation with the reference's scores")
    return f"Each setting under each judge. {notes.INTERVALS}"


def agreement(results: Results) -> Table:
    names = _names(results)
    rows = [
        row
        | {
            "first": names.get(row["judge_a"], row["judge_a"]),
            "second": names.get(row["judge_b"], row["judge_b"]),
        }
        for row in results.rows(
            "SELECT * EXCLUDE (cell) FROM judge_agreement WHERE experiment = $1 ORDER BY ALL"
        )
    ]
    columns = [
        Column("first", "Judge"),
        Column("second", "Against"),
        Column("n_verdicts", "Verdicts", ",d"),
        Column("agreement", "The same", ".0%"),
        Column("kappa", "Kappa", "z.2f"),
        Column("score_difference", "Kinder by", "+z.3f"),
        Column("score_distance", "Scores apart", ".3f"),
        Column("ranking_tau", "Order of settings", "z.2f"),
    ]
    note = (
        "On the criteria and scores that both have, before any review. Cohen's kappa, with its 95% "
        "interval, is 0 by chance. Scores: the mean difference, and the mean absolute one. Order: "
        "Kendall's tau-b, 1 for the same. Two judges can agree and both be wrong."
    )
    return Table("judge_agreement", "Agreement between judges", note, columns, rows, n_keys=2)


def costs(results: Results) -> Table:
    rows = results.rows(
        f"""FROM judge_costs JOIN (
            SELECT judge_name, count(*) AS n_scores, avg(score) AS score,
                avg(judged_share) AS judged_share
            FROM judge_scores WHERE experiment = $1 GROUP BY ALL
        ) USING (judge_name) WHERE experiment = $1 ORDER BY {_BY_JUDGE}"""
    )
    columns = [
        Column("label", "Judge"),
        Column("n_scores", "Scores", ",d"),
        Column("score", "Mean score", ".3f"),
        Column("judged_share", "Judged", ".0%"),
        Column("n_calls", "Calls", ",d"),
        Column("input_tokens", "Tokens read", ",d"),
        Column("output_tokens", "Tokens written", ",d"),
        Column("cost_usd", "Dollars", ",.4f"),
    ]
    note = "What each judge would cost on its own. A dash is unknown, not 0."
    rows = [{"label": _label(row), **row} for row in rows]
    return Table("judge_costs", "What each judge took", note, columns, rows)


def _names(results: Results) -> dict[str, str]:
    rows = results.rows(
        f"""SELECT DISTINCT judge_name, judge FROM judge_scores WHERE experiment = $1
        ORDER BY {_BY_JUDGE}"""
    )
    return {row["judge_name"]: _label(row) for row in rows}


def _label(row: Record) -> str:
    name = "headline" if row["judge_name"] == HEADLINE_JUDGE else row["judge_name"]
    return f"{name} ({row['judge']})"
