"""`rubrics download`"""

from pathlib import Path

import click

from rubric_assets.cli.output import json_option, note, print_json, print_text


@click.command()
@click.argument("benchmark", type=click.Choice(["paperbench", "scireplicate", "mlsbench"], False))
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The papers folder.  [default: data/BENCHMARK/papers]",
)
@click.option("--mirror", metavar="URL", help="Download the same files from this address.")
@json_option
def download(benchmark: str, folder: Path | None, mirror: str | None, as_json: bool) -> None:
    """Download a benchmark's papers and rubrics, at a pinned commit and verified by hash.

    Run it again to resume.
    """
    from rubric_assets.corpus.acquire import mlsbench, paperbench, scireplicate

    folder = folder or Path("data", benchmark, "papers")
    if benchmark == "paperbench":
        url, manifest = mirror or paperbench.URL, paperbench.manifest()
        arriving = paperbench.download_paperbench(folder, url, manifest)
    elif benchmark == "mlsbench":
        arriving = mlsbench.download_mlsbench(folder, mirror or mlsbench.URL, mlsbench.SHA256)
    else:
        url, sha256 = mirror or scireplicate.URL, scireplicate.SHA256
        arriving = scireplicate.download_scireplicate(folder, url, sha256)
    papers = []
    for paper in arriving:
        note(paper)
        papers.append(paper)
    if as_json:
        print_json({"path": folder, "papers": papers})
    else:
        print_text(f"{len(papers)} papers are in {folder}")
