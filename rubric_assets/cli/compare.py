"""`rubrics compare`: a rubric against a reference."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rubric_assets.cli.model_options import model_options, open_session
from rubric_assets.cli.output import json_option, note, print_json, print_table

if TYPE_CHECKING:
    from rubric_assets.llm.config import ModelConfig

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("rubric", type=_FILE)
@click.argument("reference", type=_FILE)
@click.option("--threshold", type=float, help="Cosine from which criteria match.  [default: 0.7]")
@click.option("--embedding", help="A sentence-transformers model.  [default: all-MiniLM-L6-v2]")
@click.option("--matches", "list_matches", is_flag=True, help="List each criterion's label too.")
@click.option(
    "--sample",
    type=click.IntRange(min=2),
    help="The most criteria of each side that --model is asked about.  [default: 80]",
)
@model_options
@json_option
def compare(
    rubric: Path,
    reference: Path,
    threshold: float | None,
    embedding: str | None,
    list_matches: bool,
    sample: int | None,
    model: "ModelConfig | None",
    as_json: bool,
) -> None:
    """Compare the criteria of RUBRIC with those of REFERENCE, by words and by meaning.

    With --model, also say what share of REFERENCE's weight RUBRIC would notice a breach of.
    """
    import asyncio

    from rubric_assets.embedding import DEFAULT_EMBEDDING
    from rubric_assets.metrics.options import SAMPLE_SIZE, STUDY_THRESHOLD
    from rubric_assets.rubric.reading import read_rubric
    from rubric_assets.tasks.comparing import by_reading, by_wording

    threshold = STUDY_THRESHOLD if threshold is None else threshold
    if not 0 < threshold <= 1:
        raise click.BadParameter("give a cosine above 0 and up to 1", param_hint="--threshold")
    if sample and not model:
        raise click.UsageError("--sample needs --model, which reads the two rubrics")
    ours, theirs = read_rubric(rubric), read_rubric(reference)
    found = by_wording(ours, theirs, threshold, embedding or DEFAULT_EMBEDDING)
    if model:
        found |= asyncio.run(by_reading(ours, theirs, model, sample or SAMPLE_SIZE, open_session))
    if not all(reading["saw_all"] for reading in found.get("readings", ())):
        note("A rubric was too long to show whole, so the model read its nearest criteria.")
    if as_json:
        print_json({key: value for key, value in found.items() if list_matches or key != "matches"})
        return
    if list_matches:
        sides = {"rubric": ours, "reference": theirs}
        texts = {(side, c.id): c.text for side, read in sides.items() for c in read.criteria}
        _print_criteria(found, texts)
    _print_figures(found)


def _print_criteria(found: dict[str, Any], texts: dict[tuple[str, str], str]) -> None:
    if "readings" in found:
        rows = [
            (r["side"], "yes" if r["noticed"] else "no", r["stands_for"], r["text"], r["reasoning"])
            for r in found["readings"]
        ]
        print_table(["Side", "Noticed", "Weight", "Criterion", "Reason"], rows)
        return
    print_table(
        ["Side", "Label", "Cosine", "Criterion"],
        [
            (m["side"], m["label"], m["similarity"], texts[m["side"], m["criterion_id"]])
            for m in found["matches"]
        ],
    )


def _print_figures(found: dict[str, Any]) -> None:
    from rubric_assets.measures import METRICS

    def figure(name: str) -> object:
        low, high = found.get(f"{name}_low"), found.get(f"{name}_high")
        return found[name] if low == high else f"{found[name]:.3f} (95%: {low:.2f} to {high:.2f})"

    rows: list[tuple[str, object]] = [
        ("Criteria", f"{found['n_criteria']} against {found['n_reference']}"),
        ("Matched by", f"{found['embedding']} at {found['threshold']:g}"),
    ]
    rows += [("Read by", found["reader"])] if "reader" in found else []
    rows += [(metric.title, figure(name)) for name, metric in METRICS.items() if name in found]
    print_table(["Metric", "Value"], rows)
