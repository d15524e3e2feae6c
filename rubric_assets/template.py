"""The files that a new project starts with."""

import shutil
from pathlib import Path

from rubric_assets.errors import InputError

_PARTS = ("specs", "dagster_home/dagster.yaml", "warehouse/queries")
_GITIGNORE = """\
/exchange/
/dagster_home/*
!/dagster_home/dagster.yaml
/warehouse/*
!/warehouse/queries/
"""


def template_file(relative: str) -> Path:
    # A wheel carries a copy of these files; a checkout has them at its top level.
    package = Path(__file__).parent
    packaged = package / "starter"
    return (packaged if packaged.is_dir() else package.parent) / relative


def create_project(folder: Path) -> list[Path]:
    """Returns the files written. It never overwrites: a file that differs refuses the whole."""
    root = template_file("")
    sources = [
        path
        for part in _PARTS
        for path in (root / part, *sorted((root / part).rglob("*")))
        if path.is_file() and "__pycache__" not in path.parts
    ]
    targets = {source: folder / source.relative_to(root) for source in sources}
    for source, target in targets.items():
        if target.exists() and target.read_bytes() != source.read_bytes():
            raise InputError(
                f"{target} exists and differs; nothing was written. Choose a new folder"
            )
    written = []
    for source, target in targets.items():
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            written.append(shutil.copyfile(source, target))
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(_GITIGNORE, encoding="utf-8")
    return written
