"""The tables that compare settings: the study's, and those that go past it."""

from rubric_assets.measures import METRICS, RANKED_BY
from rubric_assets.report.results import Record, Results, arm_name
from rubric_assets.report.table import Column, Table

ARM = Column("arm", "Setting")
PAPERS = Column("n_papers", "Papers", "d")
_TEST = [Column("p_adjusted", "Corrected p", "p"), Column("significant", "Beyond noise")]
_BY_ARM = "setting <> 'reference', model, setting"
_INTERVALS = "Means over papers, with 95% intervals."


def named(rows: list[Record]) -> list[Record]:
    return [{"arm": arm_name(row), **row} for row in rows]


def main(results: Results) -> Table:
    columns = [
        ARM,
        Column("origin", "Kind"),
        *_metrics(*_names("scores", headline=True)),
        Column("n_correlated", "Papers scored", "d"),
        Column("n_undefined", "Undefined", "d"),
        Column("judged_share", "Judged", ".0%"),
        *_metrics(*_names("reading", "words", "cosines", headline=True)),
        Column("n_matched", "Papers matched", "d"),
    ]
    note = (
        f"{_INTERVALS} Correlations compare candidates' scores with the reference's; judge: "
        f"{results.judge}. The rest compares criteria, which match from a cosine of "
        f"{results.experiment['threshold']:g} under {results.experiment['embedding']}."
    )
    return Table(
        "main", "Each setting against the reference", note, columns, named(results.leaderboard)
    )


def agreement(results: Results, synthetic: bool = False) -> Table:
    metrics = _names("scores", headline=False)
    name, title = "agreement", "Agreement with the reference's scores"
    if synthetic:
        metrics = [*_names("scores", headline=True), *metrics]
        name, title = "ladder_agreement", "Agreement on synthetic candidates: the damage ladder"
    note = (
        f"{_INTERVALS} Bias is the score minus the reference's, which correlation cannot see. "
        f"In pair order, 0.5 is chance. Judge: {results.judge}."
    )
    return Table(name, title, note, [ARM, *_metrics(*metrics)], _wide(results, metrics, synthetic))


def matching(results: Results) -> Table:
    metrics = _names("reading", "words", "cosines", headline=False)
    note = f"{_INTERVALS} One to one, splitting a requirement into ten earns nothing."
    columns = [ARM, *_metrics(*metrics)]
    return Table(
        "matching", "Stricter matching of criteria", note, columns, _wide(results, metrics)
    )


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
        *_TEST,
        Column("papers_needed", "Papers needed", ",d"),
        Column("papers_needed_doubled", "With twice the candidates", ",d"),
    ]
    note = (
        "Paired permutation tests over papers, corrected by Holm's method for all these pairs; the "
        "intervals are not corrected. Papers needed: for 80% power, if the difference is real."
    )
    rows = [{"ahead": arm_name(row, "_a"), "behind": arm_name(row, "_b"), **row} for row in rows]
    return Table("comparisons", f"Differences in {_headline(results)}", note, columns, rows)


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
        *_TEST,
    ]
    note = "From settings that differ in that ingredient alone. One pair tells of that pair only."
    return Table(
        "effects", f"What each ingredient adds to {_headline(results)}", note, columns, rows
    )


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
        Column("n_unpriced", "Calls of unknown cost", ",d"),
    ]
    rows = results.of("quality_cost", f"ORDER BY {_BY_ARM}")
    rows = named(rows) if any(row["n_calls"] for row in rows) else []
    note = "What each setting would cost on its own. A dash is unknown, not zero."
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
    rows = named(results.of("rubric_statistics", f"ORDER BY {_BY_ARM}"))
    return Table("rubric_statistics", "Size of the rubrics", "Means over papers.", columns, rows)


def importance(results: Results) -> Table:
    columns = [
        ARM,
        Column("importance", "Importance", "d"),
        Column("share", "Share", ".0%"),
        Column("reference_share", "In the reference", ".0%"),
    ]
    rows = named(results.of("importance_distribution", f"ORDER BY {_BY_ARM}, importance"))
    note = "Share of criteria. A tree's importances are derived from its weights."
    return Table(
        "importance", "Importance against the reference's", note, columns, rows, folded=True
    )


def categories(results: Results) -> Table:
    columns = [
        Column("topic", "Topic"),
        Column("topic_inferred", "Topic inferred"),
        ARM,
        Column("category", "Kind"),
        Column("count_share", "By count", ".0%"),
        Column("weight_share", "By weight", ".0%"),
        Column("n_criteria", "Criteria", ",d"),
        Column("n_inferred", "Kind inferred", ",d"),
        PAPERS,
    ]
    rows = named(results.of("category_mix", f"ORDER BY topic, {_BY_ARM}, category"))
    note = "Means over papers. Inferred topics and kinds are guesses from the text."
    return Table(
        "category_mix", "Paper topic by kind of criterion", note, columns, rows, folded=True
    )


def thresholds(results: Results) -> Table:
    rows = results.rows(
        f"""SELECT setting, model, threshold, mean AS f1, low AS f1_low, high AS f1_high, place
        FROM threshold_sensitivity WHERE experiment = $1 AND metric = 'f1'
        ORDER BY {_BY_ARM}, threshold"""
    )
    columns = [
        ARM,
        Column("threshold", "Threshold", "g"),
        *_metrics("f1"),
        Column("place", "Place", "d"),
    ]
    return Table(
        "thresholds", "Semantic F1 at each threshold", _INTERVALS, columns, named(rows), folded=True
    )


def systems(results: Results) -> Table:
    columns = [
        ARM._replace(title="Rubrics"),
        Column("place", "Place", "d"),
        Column("system", "System"),
        Column("score", "Score", ".3f"),
        Column("standard_error", "Standard error", ".3f"),
        Column("judged_share", "Judged", ".0%"),
        PAPERS,
        Column("judge", "Judge"),
    ]
    rows = named(results.of("system_ranking", f"ORDER BY {_BY_ARM}, place, system"))
    note = "Means over papers. Compare only systems that cover the same papers."
    return Table("systems", "The systems that made the candidates", note, columns, rows)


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
        ORDER BY {_BY_ARM}, metric""",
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
    return [{"arm": arm, **figures} for arm, figures in arms.items() if figures]
