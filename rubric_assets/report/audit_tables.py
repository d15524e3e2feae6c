"""The tables on how far rubrics, judge and run can be trusted."""

from rubric_assets.measures import RANKED_BY
from rubric_assets.report import notes
from rubric_assets.report.results import LATEST_RUBRICS, Results
from rubric_assets.report.table import ARM, Column, Table, named
from rubric_assets.warehouse.tables.mutated import RATING_CAVEAT

_PAPER = Column("paper", "Paper")
_TRUST = {
    "rating": "Rating",
    "detection": "Harmful changes noticed",
    "drift": "Drift when harmless",
    "separation": "Separation",
    "ladder": "Ladder order",
    "readme_only": "README only",
}
_JUDGE_METRICS = {"accuracy": "Accuracy", "f1": "Macro F1", "kappa": "Kappa"}


def trust(results: Results) -> Table:
    rows = results.rows(
        f"""SELECT paper, setting, model, repeat, judge, min(judged_share) AS judged_share,
            bool_and(exact) AS exact, {_pivot("figure", _TRUST)}
        FROM trust SEMI JOIN {LATEST_RUBRICS} USING (experiment, rubric_id)
        GROUP BY paper, setting, model, repeat, judge
        ORDER BY paper, setting <> 'reference', model, setting, repeat"""
    )
    columns = [
        _PAPER,
        ARM,
        Column("repeat", "Repeat", "d"),
        *(Column(name, title, "z.2f") for name, title in _TRUST.items()),
        Column("judged_share", "Judged", ".0%"),
        Column("exact", "Exact"),
    ]
    note = (
        f"These figures rate rubric and judge together; judge: {results.judge}. A paper's "
        "reference, under the same judge, comes first. The rating is the share noticed times the "
        "good repository's score. Drift and README only should be low, the rest high; a "
        "separation of 0.5 is blind. With 95% intervals. Where not exact, criteria for which a "
        "change lay far down the evidence kept their verdict, to save calls. "
        f"{RATING_CAVEAT}"
    )
    return Table("trust", "Does the rubric notice damage?", note, columns, named(rows), n_keys=3)


def unnoticed(results: Results) -> Table:
    rows = results.rows(
        """SELECT paper, rubric_id, description, reference_noticed, n_not_asked
        FROM unnoticed_changes WHERE experiment = $1 ORDER BY ALL"""
    )
    columns = [
        Column("rubric_id", "Rubric"),
        Column("description", "Change"),
        Column("reference_noticed", "The reference noticed"),
        Column("n_not_asked", "Criteria not asked", "d"),
    ]
    return Table(
        "unnoticed_changes", "Harmful changes that no criterion noticed", "", columns, rows
    )


def inapplicable(results: Results) -> Table:
    rows = results.of("inapplicable_kinds", "ORDER BY paper, kind")
    columns = [_PAPER, Column("kind", "Change"), Column("reason", "Why not")]
    return Table("inapplicable_kinds", "Changes that could not be made", "", columns, rows)


def lint(results: Results) -> Table:
    rows = results.rows(
        f"""WITH arms AS (
            SELECT setting, model, count(*) AS n_rubrics FROM {LATEST_RUBRICS} GROUP BY ALL
        )
        SELECT setting, model, replace(kind, '_', ' ') AS kind, n_rubrics,
            count(DISTINCT rubric_id) AS n_affected, count(*) AS n_findings
        FROM lint_findings JOIN {LATEST_RUBRICS} USING (experiment, rubric_id)
        JOIN arms USING (setting, model)
        WHERE experiment = $1 GROUP BY ALL ORDER BY model, setting, kind"""
    )
    columns = [
        ARM,
        Column("kind", "Finding"),
        Column("n_findings", "Findings", ",d"),
        Column("n_affected", "In rubrics", "d"),
        Column("n_rubrics", "Of", "d"),
    ]
    note = "Found by rules, with no judge. Open a rubric under Scores to read each finding."
    return Table("lint", "Lint", note, columns, named(rows), folded=True)


def judge_quality(results: Results) -> Table:
    rows = results.rows(
        f"""SELECT labels, judge, source, category, max(n) AS n, max(n_errors) AS n_errors,
            max(published_usd_per_paper) AS published_usd_per_paper,
            any_value(usd) AS usd, {_pivot("metric", _JUDGE_METRICS)}
        FROM judge_metrics LEFT JOIN (
            SELECT labels, judge, source, category,
                CASE WHEN count(cost_usd) = count(*) THEN sum(cost_usd) END AS usd
            FROM (SELECT DISTINCT labels, judge, source, category, unnest(call_ids) AS call_id
                FROM judge_metrics WHERE experiment = $1)
            LEFT JOIN llm_calls USING (call_id) GROUP BY ALL
        ) USING (labels, judge, source, category)
        WHERE experiment = $1 GROUP BY labels, judge, source, category
        ORDER BY category <> 'Overall', category, source <> 'measured', source, labels, judge"""
    )
    columns = [
        *(Column(key, key.title()) for key in ("category", "judge", "source", "labels")),
        *(Column(name, title, "z.2f") for name, title in _JUDGE_METRICS.items()),
        Column("n", "Criteria", ",d"),
        Column("n_errors", "No verdict", ",d"),
        Column("usd", "$ in all", ".2f"),
        Column("published_usd_per_paper", "Published $ a paper", ",.0f"),
    ]
    note = (
        "With 95% intervals over criteria. Published rows are PaperBench's figures on all of "
        "JudgeEval: they were not run here, and may cover other submissions."
    )
    return Table(
        "judge_quality", "The judge against labelled verdicts", note, columns, rows, n_keys=3
    )


def failures(results: Results) -> Table:
    rows = results.of("failures", "ORDER BY asset, paper, key")
    columns = [
        _PAPER,
        Column("asset", "Step"),
        Column("key", "What"),
        Column("message", "Cause"),
        Column("waiting", "Awaits replies", quiet=True),
    ]
    return Table("failures", "Work not done", "A rerun tries these again.", columns, rows)


def notices(results: Results) -> Table:
    columns = [Column("kind", "Kind"), Column("message", "What, and why")]
    rows = results.of("notices", "ORDER BY kind, message")
    return Table("notices", "Left out, though nothing failed", "", columns, rows)


def methods(results: Results) -> Table:
    columns = [
        Column("made", "What"),
        Column("method", "Method"),
        Column("n", "How many", ",d"),
        Column("n_outdated", "By an earlier release", ",d"),
    ]
    rows = results.of("methods", "AND (mixed OR n_outdated > 0) ORDER BY made, method")
    note = "`rubrics plan --upgrade` prices redoing what an earlier release made."
    return Table("methods", "Methods that are mixed or outdated", note, columns, rows)


def checks(results: Results) -> Table:
    rows = results.of("check_results", "AND NOT passed ORDER BY NOT blocking, paper, check_name")
    columns = [
        _PAPER,
        Column("check_name", "Check"),
        Column("blocking", "Blocks"),
        Column("n_unexpected", "Cases", ",d"),
        Column("detail", "Detail"),
    ]
    return Table("checks", "Checks that did not pass", "", columns, rows)


def undefined(results: Results) -> Table:
    rows = results.rows(
        """SELECT paper, setting, model, undefined_reason, count(*) AS n_rubrics FROM metrics
        WHERE experiment = $1 AND metric = $2 AND value IS NULL
            AND NOT synthetic AND NOT excluded
        GROUP BY ALL ORDER BY ALL""",
        RANKED_BY[0],
    )
    columns = [_PAPER, ARM, Column("n_rubrics", "Rubrics", "d"), Column("undefined_reason", "Why")]
    note = "They are left out of the means, never counted as zero."
    return Table("undefined", "Undefined correlations", note, columns, named(rows))


def partly_judged(results: Results) -> Table:
    rows = results.of(
        "score_ranges",
        "AND judged_share < 1 AND NOT synthetic ORDER BY judged_share, rubric_id, candidate",
    )
    columns = [
        Column("rubric_id", "Rubric"),
        Column("candidate", "Candidate"),
        Column("score", "Score", ".3f"),
        Column("judged_share", "Judged", ".0%"),
        Column("lowest", "At least", ".3f"),
        Column("highest", "At most", ".3f"),
        Column("ranked", "Ranked"),
    ]
    note = f"{notes.missing_verdicts(results)} A rerun asks for the missing verdicts again."
    return Table("partly_judged", "Scores with verdicts missing", note, columns, rows, n_keys=2)


def _pivot(column: str, names: dict[str, str]) -> str:
    return ", ".join(
        f"max({source}) FILTER ({column} = '{name}') AS {name}{suffix}"
        for name in names
        for source, suffix in (("value", ""), ("low", "_low"), ("high", "_high"))
    )
