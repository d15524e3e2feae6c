"""Which kinds of criteria the settings weigh, against the reference: overall and by topic."""

from itertools import cycle

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rubric_assets.metrics.intervals import mean_interval
from rubric_assets.report import charts, notes
from rubric_assets.report.results import BY_ARM, Record, Results, arm_name
from rubric_assets.report.table import ARM, PAPERS, Column, Table, named

_COLOURS = ("#2563a8", "#9cc3e6", "#c8641e", "#f0c08a", "#3c8d5a", "#a6d3b1", "#7d5ba6", "#7b8494")
_MOST_TOPICS = 12
_GAP = "A setting's share of the weight on each kind, minus the reference's, in percentage points."


def own(results: Results) -> Table:
    columns = [
        Column("category", "Kind"),
        Column("category_evidence", "Decided by"),
        Column("description", "What it holds", quiet=True),
    ]
    rows = results.rows(
        "SELECT * EXCLUDE (cell) FROM categories WHERE experiment = $1 ORDER BY ALL"
    )
    note = "A criterion keeps a built-in kind that its file names, or if a guess fits several."
    return Table("categories", "The study's own kinds of criteria", note, columns, rows)


def coverage(results: Results) -> Table:
    rows = named(results.of("category_coverage", f"ORDER BY {BY_ARM}, category"))
    for row in rows:
        interval = mean_interval(row["paper_values"], (0, 1)) or (None, None)
        row.update(covered_low=interval[0], covered_high=interval[1], n_papers=None)
    columns, wide = _by_kind(rows, "covered", ".2f")
    note = f"By the reference's kinds. {notes.reading(results)} {notes.INTERVALS}"
    return Table("category_coverage", "Covered, by kind", note, [ARM, *columns], wide)


def gaps(results: Results) -> Table:
    rows = _gaps(results, "topic IS NULL")
    lean = ""
    if written := [row for row in rows if row["origin"] == "generated"]:
        row = max(written, key=lambda row: abs(row["gap"]))
        lean = (
            f" The largest among models: {row['arm']} puts {row['share']:.0%} on "
            f"{row['category']}, where the reference puts {row['reference_share']:.0%}."
        )
    columns, wide = _by_kind(rows, "points", "+z.0f")
    own_kinds = {row["category"] for row in results.of("categories")}
    if own_kinds and not own_kinds & set(map(_kind, rows)):
        lean += " Some rubrics use built-in kinds, so the study's own are grouped by evidence."
    note = f"{_GAP}{lean} {notes.INTERVALS}{_inferred(results)}"
    return Table(
        "category_gaps", "Gap from the reference by kind", note, [ARM, *columns, PAPERS], wide
    )


def gaps_by_topic(results: Results) -> Table:
    rows = _gaps(results, "topic IS NOT NULL")
    columns, wide = _by_kind(
        rows if len({row["topic"] for row in rows}) > 1 else [], "points", "+z.0f"
    )
    columns = [Column("topic", "Topic"), ARM, *columns, PAPERS]
    note = f"{_GAP} {notes.INTERVALS}"
    return Table(
        "category_gaps_by_topic", "Gap by kind, for each topic", note, columns, wide, n_keys=2
    )


def importance(results: Results) -> Table:
    rows = results.rows(
        f"""SELECT setting, model, category, sum(importance * weight) / sum(weight) AS importance
        FROM counted_rubrics JOIN (
            SELECT rubric_id, category, avg(importance) AS importance FROM criteria
            WHERE experiment = $1 GROUP BY ALL
        ) USING (rubric_id)
        WHERE experiment = $1 GROUP BY setting, model, category ORDER BY {BY_ARM}, category"""
    )
    columns, wide = _by_kind(named(rows), "importance", ".1f")
    for row in wide:
        row["derived"] = row["arm"] in results.derived
    note = "Mean importance from 1 to 5, over the papers that have the kind."
    if results.derived:
        note += (
            " Nobody set a derived level: it is the fifth of its rubric in which a criterion's "
            "weight ranks. Compare such levels along their row only."
        )
    columns = [ARM, *columns, Column("derived", "Derived from weights", quiet=True)]
    return Table("importance_by_kind", "Importance by kind", note, columns, wide)


def mix(results: Results) -> Table:
    columns = [
        Column("topic", "Topic"),
        ARM,
        Column("category", "Kind"),
        Column("count_share", "By count", ".0%"),
        Column("weight_share", "By weight", ".0%"),
        Column("n_criteria", "Criteria", ",d"),
        Column("n_inferred", "Kind inferred", ",d", quiet=True),
        Column("topic_inferred", "Topic inferred", quiet=True),
        PAPERS,
    ]
    rows = named(results.of("category_mix", f"ORDER BY topic, {BY_ARM}, category"))
    note = "Means over papers. Inferred topics and kinds are guesses from the text."
    title = "Paper topic by kind of criterion"
    return Table("category_mix", title, note, columns, rows, folded=True, n_keys=3)


def category_gaps(results: Results, figure: Figure) -> str | None:
    rows = _gaps(results, "topic IS NULL")
    arms, kinds = list(charts.grouped(rows, arm_name)), charts.grouped(rows, _kind)
    if len(arms) < 2 or len(kinds) < 2:
        return None
    panels = charts.panels(figure, len(kinds), 4, 0.45 + 0.17 * len(arms), 0.2)
    reach = max(
        10, *(abs(r[key] or 0) for r in rows for key in ("points", "points_low", "points_high"))
    )
    for axes, (kind, part) in zip(panels, kinds.items(), strict=True):
        by_arm = {row["arm"]: row for row in part}
        axes.axvline(0, color=charts.GREY, linewidth=0.8)
        charts.dots(axes, [by_arm.get(arm) for arm in arms], "points")
        axes.set(title=charts.printable(kind, 22), xlim=(-1.1 * reach, 1.1 * reach))
    charts.label_rows(panels[0], arms)
    figure.supxlabel("Percentage points of weight, against the reference")
    return (
        f"Right of the line, a setting weighs the kind more than the reference. {notes.INTERVALS}"
    )


def category_mix(results: Results, figure: Figure) -> str | None:
    rows = results.of(
        "category_mix", "ORDER BY max(n_papers) OVER (PARTITION BY topic) DESC, topic"
    )
    topics = list(charts.grouped(rows, lambda row: row["topic"]).items())[:_MOST_TOPICS]
    if not topics:
        return None
    rows.sort(key=lambda row: (row["setting"] != "reference", row["model"], row["setting"]))
    arms = list(charts.grouped(rows, arm_name))
    colours = dict(zip(sorted(set(map(_kind, rows))), cycle(_COLOURS)))
    across = 3 if len(topics) > 1 else 1
    panels = charts.panels(
        figure, len(topics), 3, 0.5 + 0.16 * len(arms), 0.1 + 0.17 * len(colours) / across
    )
    for axes, (topic, part) in zip(panels, topics, strict=True):
        charts.stack(axes, arms, part, "category", "weight_share", colours)
        axes.set_title(
            charts.printable(topic, 24) + "\n(inferred)" * any(r["topic_inferred"] for r in part)
        )
    figure.legend(
        [Patch(color=colour) for colour in colours.values()],
        list(map(charts.printable, colours)),
        loc="outside upper center",
        ncols=across,
    )
    return "Share of a rubric's weight on each kind of criterion, for the commonest topics."


def _kind(row: Record) -> str:
    return str(row["category"])


def _gaps(results: Results, condition: str) -> list[Record]:
    origins = {arm_name(row): row["origin"] for row in results.leaderboard}
    rows = named(results.of("category_gaps", f"AND {condition} ORDER BY topic, {BY_ARM}, category"))
    for row in rows:
        low, high = mean_interval([100 * gap for gap in row["paper_gaps"]], (-100, 100)) or (
            None,
            None,
        )
        row.update(
            origin=origins[row["arm"]], points=100 * row["gap"], points_low=low, points_high=high
        )
    return rows


def _by_kind(rows: list[Record], value: str, spec: str) -> tuple[list[Column], list[Record]]:
    """A column for each kind."""
    columns = {
        kind: Column(f"{value} {kind}", kind, spec) for kind in sorted(set(map(_kind, rows)))
    }
    wide: dict[tuple[str, str], Record] = {}
    for row in rows:
        labels = {key: row[key] for key in ("topic", "arm", "n_papers") if row.get(key) is not None}
        blank = dict.fromkeys(column.key for column in columns.values())
        line = wide.setdefault((row.get("topic", ""), row["arm"]), labels | blank)
        key = columns[_kind(row)].key
        line |= {key + end: row[value + end] for end in ("", "_low", "_high") if value + end in row}
    return list(columns.values()), list(wide.values())


def _inferred(results: Results) -> str:
    (row,) = results.rows(
        "SELECT avg(category_inferred::INT) AS share FROM criteria WHERE experiment = $1"
    )
    return (
        f" The kind of {row['share']:.0%} of the criteria is a guess from their text."
        if row["share"]
        else ""
    )
