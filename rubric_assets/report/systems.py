"""The systems that made the candidates: their one leaderboard, and their ranking by setting."""

from matplotlib.figure import Figure

from rubric_assets.report import charts, notes
from rubric_assets.report.results import BY_ARM, Record, Results
from rubric_assets.report.table import ARM, PAPERS, Column, Table, named

_MOST_DRAWN = 30


def places(results: Results) -> list[Record]:
    rows = results.rows(
        """WITH each_paper AS (
            SELECT system, paper, avg(coalesce(lowest, s.score, 0)) AS lowest,
                avg(coalesce(highest, s.score, 1)) AS highest
            FROM system_scores s
            LEFT JOIN score_ranges USING (experiment, paper, rubric_id, candidate)
            WHERE experiment = $1 AND (candidate IS NOT NULL OR s.score IS NOT NULL) GROUP BY ALL
        )
        SELECT * EXCLUDE (cell, low, high, ahead_of), low AS score_low, high AS score_high,
            array_to_string(ahead_of, '; ') AS ahead_of
        FROM system_leaderboard JOIN (
            SELECT system, avg(lowest) AS lowest, avg(highest) AS highest
            FROM each_paper GROUP BY ALL
        ) USING (system)
        WHERE experiment = $1 ORDER BY place NULLS LAST, system"""
    )
    for row in rows:
        best, worst = row["best_place"], row["worst_place"]
        row["places"] = best and (str(best) if best == worst else f"{best} to {worst}")
        partial = row["judged_share"] < 1
        row["possible"] = f"{row['lowest']:.3f} to {row['highest']:.3f}" if partial else None
    return rows


def leaderboard(results: Results) -> Table:
    columns = [
        Column("place", "Place", "d"),
        Column("system", "System"),
        Column("score", "Score", ".3f"),
        Column("places", "Places within noise", "s"),
        PAPERS,
        Column("n_missing", "Not submitted", "d", quiet=True),
        Column("n_unjudged", "Too little judged", "d", quiet=True),
        Column("judged_share", "Judged", ".0%"),
        Column("possible", "With every verdict", "s"),
    ]
    note = (
        f"{_rule(results)} {notes.INTERVALS} Places within noise: those that paired permutation "
        f"tests, corrected by Holm's method, leave open. {notes.scoring(results)}"
    )
    return Table(
        "system_leaderboard", "Leaderboard of systems", note, columns, places(results), n_keys=2
    )


def by_paper(results: Results) -> Table:
    columns = [
        Column("system", "System"),
        Column("paper", "Paper"),
        Column("rubric_id", "Rubric"),
        Column("candidate", "Submission"),
        Column("score", "Counts as", ".3f"),
        Column("judged_share", "Judged", ".0%"),
    ]
    rows = results.rows(
        "SELECT * EXCLUDE (cell) FROM system_scores WHERE experiment = $1 ORDER BY ALL"
    )
    note = f"A score shown as a dash is left out of the mean. {_rule(results)}"
    return Table(
        "system_scores",
        "The scores behind the leaderboard",
        note,
        columns,
        rows,
        folded=True,
        n_keys=2,
    )


def by_setting(results: Results) -> Table:
    columns = [
        ARM._replace(title="Rubrics"),
        Column("system", "System"),
        Column("place", "Place", "d"),
        Column("score", "Score", ".3f"),
        Column("standard_error", "Standard error", ".3f"),
        Column("judged_share", "Judged", ".0%"),
        PAPERS,
    ]
    rows = named(results.of("system_ranking", f"ORDER BY {BY_ARM}, place, system"))
    note = (
        "Means over the papers that a system submitted, so compare only systems that cover the "
        f"same papers. {notes.scoring(results)}"
    )
    return Table(
        "systems",
        "Systems under each setting's rubrics",
        note,
        columns,
        rows,
        folded=True,
        n_keys=2,
    )


def system_leaderboard(results: Results, figure: Figure) -> str | None:
    rows = [row for row in places(results) if row["place"]][:_MOST_DRAWN]
    if len(rows) < 2:
        return None
    (axes,) = charts.panels(figure, 1, 1, 0.1 + 0.17 * len(rows))
    charts.dots(axes, rows, "score")
    charts.label_rows(axes, [row["system"] for row in rows])
    axes.set(xlim=charts.whole_scale(0), xlabel="Score")
    return f"The leading systems. {notes.INTERVALS} {notes.scoring(results)}"


def _rule(results: Results) -> str:
    used = results.rows(
        """SELECT setting, model, count(DISTINCT paper) AS n
        FROM rubrics SEMI JOIN system_scores USING (experiment, rubric_id)
        WHERE experiment = $1 GROUP BY ALL ORDER BY n DESC, setting, model"""
    )
    rubrics = ", ".join(f"{row['arm']} on {notes.count(row['n'], 'paper')}" for row in named(used))
    missing = (
        "is left out" if results.experiment["missing_submission"] == "exclude" else "counts as 0"
    )
    return f"Scored by each paper's current rubric: {rubrics}. A missing submission {missing}."
