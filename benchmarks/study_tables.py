"""Prints the tables of docs/study.md, once its two specs have run.

python -m benchmarks.study_tables warehouse/results.duckdb
"""

from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean

import click
from scipy import stats

from rubric_assets.metrics.intervals import mean_interval
from rubric_assets.warehouse.querying import query

SHARE, SIGNED = (0, 1), (-1, 1)
# Each gives a row, a column and one paper's value.
METRICS = """SELECT setting, metric, value FROM paper_metrics WHERE experiment = 'frontier'
    AND metric IN ({}) AND coalesce(threshold, 0.7) = 0.7 AND value IS NOT NULL ORDER BY ALL"""
BY_PAPER = """SELECT paper, setting || ' ' || metric, value FROM paper_metrics
    WHERE experiment = 'frontier' AND metric IN ('pearson', 'spearman', 'mae') ORDER BY ALL"""
TWICE = """WITH pairs AS (
        SELECT paper, a.score AS first, b.score AS second
        FROM judge_scores a JOIN judge_scores b USING (experiment, paper, rubric_id, candidate)
        WHERE experiment = 'frontier' AND a.judge_name = 'judge' AND b.judge_name = 'again')
    SELECT list(first) AS first, list(second) AS second FROM pairs
    WHERE first - second IS NOT NULL GROUP BY paper HAVING count(*) > 2"""
PAIRED = """SELECT 'grounded minus ' || b.setting, metric, a.value - b.value
    FROM paper_metrics a JOIN paper_metrics b USING (experiment, paper, metric)
    WHERE experiment = 'frontier' AND a.setting = 'grounded' AND b.setting <> 'grounded'
        AND metric IN ('pearson', 'mae', 'covered') AND a.value - b.value IS NOT NULL
    ORDER BY ALL"""
SHAPES = """SELECT setting, paper, count(*) AS criteria, avg(len(string_split(text, ' '))) AS words,
        avg((weight >= 4)::INT) FILTER (scale = 'importance') AS at_4_or_5,
        sum(if(category = 'Code Development', share, 0)) AS code,
        sum(if(category = 'Result Analysis', share, 0)) AS results
    FROM criteria JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE experiment = 'frontier' GROUP BY ALL ORDER BY ALL"""
TURNED = """SELECT setting, paper, avg((len(worse) > 0)::INT) * any_value(original_score)
    FROM variant_scores JOIN variants USING (experiment, paper, variant)
        JOIN rubrics USING (experiment, paper, rubric_id)
    WHERE experiment = 'frontier-trust' AND role = 'harmful' GROUP BY ALL ORDER BY ALL"""
TRUST = """SELECT setting, {}, {} FROM trust
    WHERE experiment = 'frontier-trust' AND {} ORDER BY ALL"""


def mean(values, bounds):
    interval = bounds and mean_interval(values, bounds)
    spread = f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else ""
    return f"{fmean(values):.2f}{spread}".replace("-", "−")


def show(triples, bounds=lambda column: None):
    """A Markdown table of means over papers, with a 95% interval where a column has bounds."""
    cells = defaultdict(lambda: defaultdict(list))
    for row, column, value in triples:
        if value is not None:
            cells[row][column].append(value)
    columns = list(dict.fromkeys(column for own in cells.values() for column in own))
    lines = [["", *columns], ["---"] * (1 + len(columns))]
    for row, own in cells.items():
        lines.append([row, *(mean(own[c], bounds(c)) if own[c] else "" for c in columns)])
    click.echo("".join(f"| {' | '.join(line)} |\n" for line in lines))


def judged_twice(papers):
    for paper in papers:
        first, second = paper["first"], paper["second"]
        gaps = [b - a for a, b in zip(first, second, strict=True)]
        for metric, value in (
            ("pearson", stats.pearsonr(first, second).statistic),
            ("spearman", stats.spearmanr(first, second).statistic),
            ("mae", fmean(map(abs, gaps))),
            ("bias", fmean(gaps)),
        ):
            yield "reference, again", metric, value


def shapes(rows):
    expert = {row["paper"]: row["results"] for row in rows if row["setting"] == "reference"}
    results = defaultdict(list)
    for row in rows:
        setting, paper = row.pop("setting"), row.pop("paper")
        results[setting].append((row["results"], expert[paper]))
        yield from ((setting, name, value) for name, value in row.items())
        yield setting, "distance", abs(row["results"] - expert[paper])
    for setting, pairs in results.items():
        ours, theirs = zip(*pairs, strict=True)
        yield setting, "least", min(ours)
        yield setting, "most", max(ours)
        yield setting, "follows", stats.pearsonr(ours, theirs).statistic
    for (ours, theirs), (direct, _) in zip(results["grounded"], results["direct"], strict=True):
        yield "grounded minus direct", "lead", abs(ours - theirs) - abs(direct - theirs)


@click.command()
@click.argument("database", type=click.Path(exists=True, path_type=Path))
def main(database):
    rows = partial(query, database)

    def triples(sql):
        return [tuple(row.values()) for row in rows(sql)]

    scores = triples(METRICS.format("'pearson', 'spearman', 'mae', 'bias'"))
    show(triples(BY_PAPER))
    show([*scores, *judged_twice(rows(TWICE))], lambda metric: SHARE if metric == "mae" else SIGNED)
    show(triples(METRICS.format("'covered', 'supported', 'f1'")), lambda metric: SHARE)
    show(triples(PAIRED), lambda metric: SIGNED)
    show(shapes(rows(SHAPES)), {"distance": SHARE, "lead": SIGNED}.get)
    show(triples(TRUST.format("paper", "value", "figure = 'rating'")))
    show(triples(TURNED))
    good = triples(TRUST.format("'score'", "original_score", "figure = 'rating'"))
    show([*good, *triples(TRUST.format("figure", "value", "true"))], {"rating": SHARE}.get)


if __name__ == "__main__":
    main()
