"""Variants as folders on disk, with a manifest of what was done to each."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rubric_assets.corpus import skipping
from rubric_assets.corpus.candidates import open_repository
from rubric_assets.corpus.contents import in_lines
from rubric_assets.corpus.notebooks import notebook_text
from rubric_assets.corpus.trees import File
from rubric_assets.errors import InputError
from rubric_assets.files import MEGABYTE, decode, write_atomic
from rubric_assets.trust.variants.deriving import README_ONLY, Variant, Variants
from rubric_assets.trust.variants.edits import Edit, edited_text
from rubric_assets.trust.variants.notebooks import edited_notebook, is_notebook

MANIFEST = "manifest.json"
_FORMAT = {"format": "rubric-assets/variants", "version": 1}
_COPIED = ("checkpoint", "binary data", "image or media", "archive", "compiled", "lock file")


def check_destination(source: Path, out: Path) -> None:
    """Only a new or empty folder will do, or one that holds nothing but an earlier output."""
    source, folder = source.resolve(), out.resolve()
    if folder.is_relative_to(source) or source.is_relative_to(folder):
        raise InputError(f"--out {out}: it overlaps the repository {source}; choose another folder")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"--out {out}: it is a file; name a new or empty folder")
    ours = _earlier_output(folder)
    other = sorted(
        path.name
        for path in folder.iterdir()
        if (path.name not in ours or path.is_symlink()) and not skipping.is_litter(path.name)
    )
    if other:
        raise InputError(
            f"--out {out}: it holds other data ({other[0]}); name a new or empty folder"
        )


def _earlier_output(out: Path) -> set[str]:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        manifest = json.loads((out / MANIFEST).read_bytes())
        if manifest["format"] == _FORMAT["format"]:
            return {MANIFEST, *(variant["name"] for variant in manifest["variants"])}
    return set()


def write_variants(
    source: Path, variants: Variants, out: Path, facts: dict[str, Any]
) -> dict[str, Any]:
    """Returns the manifest, which also holds `facts`. An earlier output is replaced."""
    check_destination(source, out)
    with open_repository(source) as entries, _replacing_folder(out) as fresh:
        environments = skipping.environments([entry.path for entry in entries])
        left_out: dict[str, str] = {}
        plans = [_Plan(variant, fresh / variant.name) for variant in variants.made]
        for entry in entries:
            skipped = skipping.skip(entry.path, environments)
            if skipped and skipped[1] not in _COPIED:
                left_out[skipped[0]] = skipped[1]
            elif isinstance(entry, File):
                _write_file(entry, plans, source / entry.path)
            else:
                left_out[entry.path] = entry.reason
        for plan in plans:
            plan.finish()
        manifest = {
            **_FORMAT,
            **facts,
            "content_hash": variants.original.digest,
            "variants": [_described(variant) for variant in variants.made],
            "inapplicable": [
                {"kind": k, "reason": why} for k, why in variants.inapplicable.items()
            ],
            "not_copied": [{"path": path, "reason": why} for path, why in sorted(left_out.items())],
        }
        write_atomic(fresh / MANIFEST, json.dumps(manifest, indent=2) + "\n")
    return manifest


def _described(variant: Variant) -> dict[str, Any]:
    return {
        "name": variant.name,
        "role": variant.role,
        "kind": variant.kind,
        "rung": variant.rung,
        "description": variant.description,
        "changes": [
            {"kind": kind, "description": c.description, "edits": [e.place for e in c.edits]}
            for kind, c in variant.changes
        ],
    }


@contextmanager
def _replacing_folder(out: Path) -> Iterator[Path]:
    """A failure leaves `out` as it was."""
    out = out.resolve()
    fresh = out.with_name(f".{out.name}.{os.getpid()}.tmp")
    fresh.mkdir(parents=True)
    try:
        yield fresh
        out.mkdir(exist_ok=True)
        ours = _earlier_output(out) - {MANIFEST}
        for path in [path for path in out.iterdir() if path.name in ours]:
            shutil.rmtree(path)
        # The manifest goes first, so that a rerun knows whatever follows as its own.
        for path in sorted(fresh.iterdir(), key=lambda path: path.name != MANIFEST):
            shutil.move(path, out / path.name)
    finally:
        shutil.rmtree(fresh)


class _Plan:
    """What becomes of each file in one variant."""

    def __init__(self, variant: Variant, folder: Path) -> None:
        self._folder = folder
        self._empty = variant.kind == README_ONLY
        self.edits: dict[str, list[Edit]] = {}
        for edit in variant.edits:
            self.edits.setdefault(edit.path, []).append(edit)

    def destination(self, path: str) -> Path | None:
        edits = self.edits.get(path, ())
        if self._empty or any(edit.action == "delete" for edit in edits):
            return None
        return self._folder / next((edit.moved_to for edit in edits if edit.moved_to), path)

    def finish(self) -> None:
        self._folder.mkdir(exist_ok=True)
        for edit in (edit for edits in self.edits.values() for edit in edits):
            if edit.action == "create":
                (self._folder / edit.path).write_bytes("\n".join(edit.lines).encode())


def _write_file(file: File, plans: Iterable[_Plan], on_disk: Path) -> None:
    """An archive is read once, in order. Variants share one copy of a large untouched file."""
    targets = {plan: path for plan in plans if (path := plan.destination(file.path))}
    changed = {p for p in targets if any(e.action == "edit" for e in p.edits.get(file.path, ()))}
    first: Path | None = None
    with file.open() as stream:
        data = stream.read() if changed or file.size < MEGABYTE else None
        for plan, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if data is not None:
                edited = plan in changed
                target.write_bytes(
                    _edited(file.path, data, plan.edits[file.path]) if edited else data
                )
            elif first:
                target.hardlink_to(first)
            else:
                with (first := target).open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
            if on_disk.is_file() and on_disk.stat().st_mode & 0o100:
                target.chmod(0o755)


def _edited(path: str, data: bytes, edits: list[Edit]) -> bytes:
    source = in_lines(path, decode(data))
    rewrite = edited_notebook if is_notebook(path) and notebook_text(source) else edited_text
    return rewrite(path, source, edits).encode(errors="replace")
