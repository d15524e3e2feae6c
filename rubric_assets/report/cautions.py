"""What weakens the results, said before any of them."""

from rubric_assets.report import notes
from rubric_assets.report.results import Results


def find_cautions(results: Results) -> list[str]:
    (counts,) = results.rows(
        """SELECT count(*) FILTER (waiting) AS waiting, count(*) - count(*) FILTER (waiting) + (
            SELECT count(*) FROM check_results WHERE experiment = $1 AND blocking AND NOT passed
        ) AS failed
        FROM failures WHERE experiment = $1"""
    )
    cautions = _on_scores(results) if results.n_scores else []
    if results.mixed:
        cautions.append(
            f"{notes.mixed_methods(results)} `rubrics run --upgrade` redoes the earlier."
        )
    cautions += [
        f"Left out of the means: {row['paper']} ({row['excluded_reason']})."
        for row in results.rows(
            """SELECT DISTINCT paper, excluded_reason
            FROM rubrics ANTI JOIN counted_rubrics USING (experiment, paper, setting, model)
            WHERE experiment = $1 ORDER BY ALL"""
        )
    ]
    undefined = sum(row["n_undefined"] or 0 for row in results.leaderboard)
    amounts = {
        "Undefined correlations, left out of the means": undefined,
        "Failed steps and blocking checks, which leave these results incomplete": counts["failed"],
        "Steps that await replies, which leave these results incomplete": counts["waiting"],
        "Reviews and inputs that do not apply, listed under Problems": len(results.of("notices")),
    }
    return cautions + [f"{what}: {amount:,}." for what, amount in amounts.items() if amount]


def _on_scores(results: Results) -> list[str]:
    cautions = []
    if results.experiment["weak_judge"]:
        cautions.append(
            "The judge is embedding similarity, a weak baseline: it finds text like a criterion "
            "and cannot tell whether the code is right. Do not publish its scores as a model's."
        )
    if results.experiment["code_only"]:
        cautions.append(
            "Code only: a score is a share of the criteria about code, and says nothing on "
            "whether the code ran or gave the paper's results."
        )
    if results.n_partial:
        cautions.append(
            f"Verdicts are missing from {results.n_partial:,} of "
            f"{notes.count(results.n_scores, 'score')}. {notes.missing_verdicts(results)}"
        )
    return cautions
