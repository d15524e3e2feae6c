"""`rubrics score`."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from rubric_assets.cli.output import json_option, print_json, print_text


@click.command()
@click.argument("graded", type=click.Path(path_type=Path))
@click.option("--code-only", is_flag=True, help="Score the Code Development criteria alone.")
@click.option(
    "--errors",
    type=click.Choice(["fail", "exclude"]),
    help="Whether a criterion without a verdict fails or is left out.  "
    "[default: as the file was judged, else fail]",
)
@json_option
def score(
    graded: Path, code_only: bool, errors: Literal["fail", "exclude"] | None, as_json: bool
) -> None:
    """Compute the score of a graded tree or checklist from its verdicts."""
    from rubric_assets.rubric import scoring
    from rubric_assets.rubric.reading import excludes_errors, read_with_grades, refuse_ungraded

    rubric, grades = read_with_grades(graded)
    refuse_ungraded(verdicts := grades.verdicts, graded)
    errors = errors or ("exclude" if excludes_errors(graded) else "fail")
    if code_only:
        rubric = scoring.code_only(rubric, where=str(graded))
    result = scoring.signed_score(rubric, verdicts, errors, grades.partial)
    signed = result.value
    result = replace(result, value=None if signed is None else max(signed, 0.0))
    counts = Counter(
        "partial" if c.id in grades.partial else verdicts[c.id] for c in rubric.criteria
    )
    if as_json:
        print_json(
            {
                "score": result.value,
                "judged_share": result.judged_share,
                "signed_score": signed,
                "n_passed": counts["pass"],
                "n_failed": counts["fail"],
                "n_errors": counts["error"],
                "n_partial": counts["partial"],
            }
        )
        return
    value = "undefined" if result.value is None else f"{result.value:.6f}"
    print_text(f"Score {value}, with {result.judged_share:.1%} of the weight judged")
    print_text(f"{counts['pass']} passed, {counts['fail']} failed")
    if counts["partial"]:
        print_text(f"{counts['partial']} earned a part of their weight")
    if counts["error"]:
        treatment = "counted as failed" if errors == "fail" else "left out"
        print_text(f"{counts['error']} without a verdict were {treatment} (--errors {errors})")
    if signed != result.value:
        print_text(f"Penalties outweigh the points: {signed:.6f} before it is raised to 0")
