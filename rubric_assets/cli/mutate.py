from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_table, print_text
from rubric_assets.errors import InputError


@click.command()
@click.argument("repo", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="A new or empty folder."
)
@click.option(
    "--paper",
    type=click.Path(path_type=Path),
    help="Aim at what this paper describes. Without it, the README guides the damage.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@json_option
def mutate(repo: Path, out: Path, paper: Path | None, seed: int, as_json: bool) -> None:
    """Write damaged and harmlessly changed copies of REPO, with what was done to each.

    REPO is a folder or an archive. It is neither run nor changed.
    """
    from rubric_assets.corpus.candidates import read_repository
    from rubric_assets.corpus.reading import read_paper
    from rubric_assets.trust.variants.deriving import derive_variants
    from rubric_assets.trust.variants.writing import MANIFEST, check_destination, write_variants

    check_destination(repo, out)
    parsed = read_paper(paper) if paper else None
    variants = derive_variants(read_repository(repo), parsed, seed=seed)
    if not variants.made:
        raise InputError(f"{repo}: it holds no code or results to change")
    facts = {"repository": variants.original.name, "paper": parsed and parsed.title, "seed": seed}
    manifest = write_variants(repo, variants, out, facts)
    for kind, reason in variants.inapplicable.items():
        note(f"No {kind}: {reason}.")
    if as_json:
        print_json(manifest)
        return
    rows = [
        (
            v.name,
            v.role,
            f"The first {len(v.changes)} of the ladder's changes" if v.rung else v.description,
        )
        for v in variants.made
    ]
    print_table(("variant", "role", "change"), rows)
    print_text(f"Wrote {len(rows)} variants to {out}. {out / MANIFEST} has each file and line.")
