"""Sentences that stand beside several figures, so that each figure can be read on its own."""

from rubric_assets.metrics.intervals import METHOD
from rubric_assets.report.results import Results, arm_name
from rubric_assets.report.table import number

INTERVALS = f"Means over papers, with 95% intervals ({METHOD})."


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def scoring(results: Results) -> str:
    """Who judged, what, and by which rule."""
    if not results.n_scores:
        return mixed_methods(results)
    sentences = [
        f"Judge: {results.judge}.",
        "Code only: other criteria were not judged." if results.experiment["code_only"] else "",
        missing_verdicts(results) if results.n_partial else "",
        mixed_methods(results),
    ]
    return " ".join(filter(None, sentences))


def mixed_methods(results: Results) -> str:
    made = " and the ".join(results.mixed)
    return f"More than one method made the {made}." if made else ""


def missing_verdicts(results: Results) -> str:
    excluded, least = results.experiment["errors"] == "exclude", results.experiment["min_judged"]
    rule = "is left out of the score" if excluded else "counts as failed"
    ranked = (
        f"a score with under {least:.0%} of its weight judged is not ranked"
        if least
        else "a score is ranked however little of it was judged"
    )
    return f"A criterion with no verdict {rule}, and {ranked}."


def reading(results: Results) -> str:
    """Who read the rubrics for `covered`, and how much of them."""
    (read,) = results.rows(
        """SELECT string_agg(DISTINCT reader, ', ' ORDER BY reader) AS reader,
            bool_or(draws > 0) AS sampled, bool_and(saw_all) AS saw_all
        FROM coverage WHERE experiment = $1"""
    )
    if not read["reader"]:
        return ""
    return (
        "Covered is the share of the reference's weight whose breach the rubric would notice, and "
        f"supported the reverse, as {read['reader']} reads the two."
        + " A large rubric's criteria are sampled by weight." * read["sampled"]
        + " Of a very long one it saw the nearest part, which can lower the figure."
        * (not read["saw_all"])
    )


def cosines(results: Results) -> str:
    """What the cosine metrics can and cannot show."""
    if not results.has("f1"):
        return ""
    unrelated = results.of("unrelated_metrics", "AND metric = 'f1'")
    floors = [r for r in results.measured if r["origin"] == "floor" and r["f1"] is not None]
    return " ".join(
        [
            f"Criteria match from a cosine of {results.experiment['threshold']:g} under "
            f"{results.experiment['embedding']}. That shows like wording, not whether a breach "
            "would be noticed: a wrong number still matches, and a summary of ten criteria may "
            "match none.",
            *(f"With no model, {arm_name(r)} gets an F1 of {number(r['f1'])}." for r in floors),
            *(
                f"Another paper's reference gets an F1 of {number(row['mean'])}."
                for row in unrelated
            ),
        ]
    )


def not_set(results: Results) -> str:
    if not results.derived:
        return ""
    return (
        f"No importance is given for {', '.join(sorted(results.derived))}: such rubrics have "
        "weights, and nobody set levels of 1 to 5."
    )
