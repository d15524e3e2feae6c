"""The tables that compare settings: the study's, and those that go past it."""

from rubric_assets.measures import METRICS, RANKED_BY
from rubric_assets.report import notes
from rubric_assets.report.results import BY_ARM, Record, Results, arm_name
from rubric_assets.report.table import ARM, PAPERS, Column, Table, named

_OF_CRITERIA = ("reading", "words", "cosines")


def main(results: Results) -> Table:
    columns = [
        ARM,
        Column("role", "Kind", quiet=True),
        *_metrics(*_names("scores", headline=True)),
        Column("n_correlated", "Papers scored", "d", quiet=True),
        Column("n_undefined", "Undefined", "d", quiet=True),
        *[Column("judged_share", "Judged", ".0%")] * bool(results.n_partial),
        *_metrics(*_names(*_OF_CRITERIA, headline=True)),
        Column("n_matched", "Papers matched", "d"),
    ]
    rows = [
        r | {"role": "" if r["origin"] == "generated" else r["origin"]} for r in results.measured
    ]
    note = f"{notes.INTERVALS} {notes.scoring(results)} {notes.reading(results)}"
    note += f" {notes.cosines(results)}"
    return Table("main", "Each setting against the reference", note, columns, named(rows))


def agreement(results: Results, synthetic: bool = False) -> Table:
    metrics = _names("scores", headline=False)
    name, title = "agreement", "Agreement with the reference's scores"
    if synthetic:
        metrics = [*_names("scores", headline=True), *metrics]
        name, title = "ladder_agreement", "Agreement on synthetic candidates: the damage ladder"
    note = (
        f"{notes.INTERVALS} Bias is the score minus the reference's, which correlation cannot see. "
        f"In pair order, 0.5 is chance. {notes.scoring(results)}"
    )
    return Table(name, title, note, [ARM, *_metrics(*metrics)], _wide(results, metrics, synthetic))


def matching(results: Results) -> Table:
    metrics = _names(*_OF_CRITERIA, headline=False)
    note = (
        f"{notes.INTERVALS} One to one, splitting a requirement into ten earns nothing. "
        f"{notes.reading(results)} {notes.cosines(results)}"
    )
    columns = [ARM, *_metrics(*metrics)]
    rows = _wide(results, metrics)
    if rows and (unrelated := results.of("unrelated_metrics")):
        rows.append(
            {"arm": "another paper's reference"} | {r["metric"]: r["mean"] for r in unrelated}
        )
    return Table("matching", "Matching of criteria", note, columns, rows)


def comparisons(results: Results) -> Table:
    rows = results.rows(
        """SELECT * EXCLUDE (cell, low, high), low AS difference_low, high AS difference_high
        FROM comparisons LEFT JOIN (
            SELECT experiment, metric, setting_a, model_a, setting_b, model_b,
                list(papers_needed ORDER BY n_candidates)[2] AS papers_needed_doubled
            FROM sample_sizes GROUP BY ALL
        ) USING (experiment, metric, setting_a, model_a, setting_b, model_b)
        WHERE experiment = $1 AND metric = $2 ORDER BY p_adjusted, difference DESC""",
        results.metric,
    )
    columns = [
        Column("ahead", "Ahead"),
        Column("behind", "Behind"),
        Column("difference", "Difference", "z.2f"),
        PAPERS,
        *_test_columns(rows),
        Column("papers_needed", "Papers needed", ",d"),
        Column("papers_needed_doubled", "With twice the candidates", ",d"),
    ]
    note = (
        f"Paired permutation tests over papers, corrected by Holm's method for {_tests(rows)}. The "
        "intervals are not corrected, so one may exclude 0 where the difference is within noise. "
        "Papers needed: for 80% power, if the difference is real."
    )
    rows = [{"ahead": arm_name(row, "_a"), "behind": arm_name(row, "_b"), **row} for row in rows]
    return Table(
        "comparisons", f"Differences in {_headline(results)}", note, columns, rows, n_keys=2
    )


def effects(results: Results) -> Table:
    rows = results.rows(
        """SELECT model, ingredient, array_to_string(contrasts, '; ') AS contrasts, crossed, effect,
            low AS effect_low, high AS effect_high, n_papers, p_value, p_adjusted, significant
        FROM effects WHERE experiment = $1 AND metric = $2 ORDER BY model, ingredient""",
        results.metric,
    )
    columns = [
        Column("model", "Model"),
        Column("ingredient", "Ingredient"),
        Column("contrasts", "With - without"),
        Column("effect", "Effect", "+z.2f"),
        PAPERS,
        *_test_columns(rows),
    ]
    note = (
        "From settings that differ in that ingredient alone; one pair tells of that pair only. "
        f"Corrected by Holm's method for {_tests(rows)}. {_other_verdicts(results)}"
    )
    title = f"What each ingredient adds to {_headline(results)}"
    return Table("effects", title, note, columns, rows, n_keys=2)


def _other_verdicts(results: Results) -> str:
    """The same difference is tested in both tables, each time among other tests."""
    rows = results.rows(
        """SELECT contrasts[1] AS pair, model, e.significant
        FROM effects e JOIN comparisons c USING (experiment, metric)
        WHERE experiment = $1 AND metric = $2 AND NOT crossed AND e.significant <> c.significant
            AND model_a = model AND model_b = model
            AND pair IN (setting_a || ' - ' || setting_b, setting_b || ' - ' || setting_a)
        ORDER BY ALL""",
        results.metric,
    )
    return " ".join(
        f"{row['pair']} ({row['model']}) is {'beyond' if row['significant'] else 'within'} noise "
        "here, unlike in the table of all differences: the test is the same, but the correction "
        "there is for every pair of settings. Cite this table only if ingredients were the "
        "question from the start."
        for row in rows
    )


def _test_columns(rows: list[Record]) -> list[Column]:
    return [
        Column("p_value", "p", "p"),
        Column("p_adjusted", "Corrected p", "p"),
        Column("significant", f"Beyond noise among {len(rows)}"),
    ]


def _tests(rows: list[Record]) -> str:
    return f"the {notes.count(len(rows), 'test')} of this table"


def repeats(results: Results) -> Table:
    rows = [r for r in _summaries(results, [results.metric]) if r["repeat_sd"] is not None]
    columns = [
        ARM,
        Column("n_values", "Rubrics", "d"),
        Column("repeat_sd", "Between repeats", ".3f"),
        Column("paper_sd", "Between papers", ".3f"),
    ]
    note = "Standard deviations. Repeats are averaged within a paper before anything else."
    return Table("repeats", f"Variation in {_headline(results)}", note, columns, named(rows))


def cost(results: Results) -> Table:
    columns = [
        ARM,
        *_metrics(*RANKED_BY),
        Column("usd_per_rubric", "$ a rubric", ".4f"),
        Column("tokens_per_rubric", "Tokens a rubric", ",.0f"),
        Column("usd_per_score", "$ a score", ".4f"),
        Column("tokens_per_score", "Tokens a score", ",.0f"),
        Column("n_unpriced", "Calls of unknown cost", ",d", quiet=True),
    ]
    rows = results.of("quality_cost", f"ORDER BY {BY_ARM}")
    rows = named(rows) if any(row["n_calls"] for row in rows) else []
    note = "What each setting would cost on its own. A dash, as for an import, is unknown, not 0."
    return Table("cost", "Quality against cost", note, columns, rows)


def statistics(results: Results) -> Table:
    columns = [
        ARM,
        PAPERS,
        Column("n_criteria", "Criteria", ".1f"),
        Column("fewest_criteria", "Fewest", "d"),
        Column("most_criteria", "Most", "d"),
        Column("words", "Words a criterion", ".1f"),
        Column("importance", "Importance", ".2f"),
    ]
    rows = named(results.of("rubric_statistics", f"ORDER BY {BY_ARM}"))
    rows = [row | {"importance": None} if row["arm"] in results.derived else row for row in rows]
    note = f"Means over papers. {notes.not_set(results)}"
    return Table("rubric_statistics", "Size of the rubrics", note, columns, rows)


def importance(results: Results) -> Table:
    columns = [
        ARM,
        Column("importance", "Importance", "d"),
        Column("share", "Share", ".0%"),
        Column("reference_share", "In the reference", ".0%"),
    ]
    rows = named(results.of("importance_distribution", f"ORDER BY {BY_ARM}, importance"))
    rows = [row for row in rows if row["arm"] not in results.derived]
    if "reference" in results.derived:
        rows = [row | {"reference_share": None} for row in rows]
    note = f"Share of criteria. {notes.not_set(results)}"
    return Table(
        "importance", "Criteria at each importance", note, columns, rows, folded=True, n_keys=2
    )


def thresholds(results: Results) -> Table:
    rows = results.rows(
        f"""SELECT setting, model, threshold, mean AS f1, low AS f1_low, high AS f1_high, place
        FROM threshold_sensitivity WHERE experiment = $1 AND metric = 'f1'
        ORDER BY {BY_ARM}, threshold"""
    )
    columns = [
        ARM,
        Column("threshold", "Threshold", "g"),
        *_metrics("f1"),
        Column("place", "Place", "d"),
    ]
    return Table(
        "thresholds",
        "Semantic F1 at each threshold",
        notes.INTERVALS,
        columns,
        named(rows),
        folded=True,
    )


def _names(*bases: str, headline: bool) -> list[str]:
    return [m.name for m in METRICS.values() if m.basis in bases and m.headline == headline]


def _metrics(*names: str) -> list[Column]:
    return [Column(name, METRICS[name].title, "z.2f") for name in names]


def _headline(results: Results) -> str:
    return METRICS[results.metric].title


def _summaries(results: Results, metrics: list[str], synthetic: bool = False) -> list[Record]:
    return results.rows(
        f"""SELECT * EXCLUDE (cell) FROM summaries
        WHERE experiment = $1 AND list_contains($2, metric) AND synthetic = $3
            AND coalesce(threshold, $4) = $4
        ORDER BY {BY_ARM}, metric""",
        metrics,
        synthetic,
        results.experiment["threshold"],
    )


def _wide(results: Results, metrics: list[str], synthetic: bool = False) -> list[Record]:
    """A row for each setting, in the main table's order."""
    arms: dict[str, Record] = {arm_name(row): {} for row in results.leaderboard}
    for row in _summaries(results, metrics, synthetic):
        suffixes = {"mean": "", "low": "_low", "high": "_high", "n_papers": "_papers"}
        arms[arm_name(row)] |= {row["metric"] + end: row[key] for key, end in suffixes.items()}
    return [
        {"arm": arm, **figures}
        for arm, figures in arms.items()
        if any(figures.get(m) is not None for m in metrics)
    ]
