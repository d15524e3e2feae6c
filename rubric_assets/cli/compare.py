"""`rubrics compare`: a rubric against a reference."""

from pathlib import Path

import click

from rubric_assets.cli.output import json_option, print_json, print_table

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("rubric", type=_FILE)
@click.argument("reference", type=_FILE)
@click.option("--threshold", type=float, help="Cosine from which criteria match.  [default: 0.7]")
@click.option("--embedding", help="A sentence-transformers model.  [default: all-MiniLM-L6-v2]")
@click.option("--matches", "list_matches", is_flag=True, help="List each criterion's label too.")
@json_option
def compare(
    rubric: Path,
    reference: Path,
    threshold: float | None,
    embedding: str | None,
    list_matches: bool,
    as_json: bool,
) -> None:
    """Compare the criteria of RUBRIC with those of REFERENCE, by words and by meaning."""
    from rubric_assets.embedding import DEFAULT_EMBEDDING, open_embedder
    from rubric_assets.measures import METRICS, measure
    from rubric_assets.measures.lexical import Wording
    from rubric_assets.measures.semantic import Matching
    from rubric_assets.metrics.options import STUDY_THRESHOLD
    from rubric_assets.rubric.reading import read_rubric

    threshold = STUDY_THRESHOLD if threshold is None else threshold
    if not 0 < threshold <= 1:
        raise click.BadParameter("give a cosine above 0 and up to 1", param_hint="--threshold")
    sides = {"rubric": read_rubric(rubric), "reference": read_rubric(reference)}
    texts = {side: {c.id: c.text for c in read.criteria} for side, read in sides.items()}
    embedder = open_embedder(embedding or DEFAULT_EMBEDDING)
    matching = Matching(sides["rubric"], sides["reference"], embedder)
    measured = measure("words", Wording(sides["rubric"], sides["reference"]))
    measured |= measure("cosines", matching.overlap(threshold))
    values = {name: value if isinstance(value, float) else None for name, value in measured.items()}
    matches = matching.matches(threshold) if list_matches else []
    if as_json:
        sizes = {"n_criteria": len(texts["rubric"]), "n_reference": len(texts["reference"])}
        listed = {"matches": [vars(match) for match in matches]} if list_matches else {}
        print_json({**values, "threshold": threshold, "embedding": embedder.name} | sizes | listed)
        return
    if matches:
        print_table(
            ["Side", "Label", "Cosine", "Criterion"],
            [(m.side, m.label, m.similarity, texts[m.side][m.criterion_id]) for m in matches],
        )
    print_table(
        ["Metric", "Value"],
        [
            ("Criteria", f"{len(texts['rubric'])} against {len(texts['reference'])}"),
            ("Matched by", f"{embedder.name} at {threshold:g}"),
            *((METRICS[name].title, value) for name, value in values.items()),
        ],
    )
