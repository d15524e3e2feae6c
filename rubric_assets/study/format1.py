"""Taking over the paid work of format 1, which kept it only as rows, named by code and prompts."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC
from functools import cache, cached_property
from typing import Any, cast

import yaml

from rubric_assets.files import digest, files_under
from rubric_assets.generation.checklist import Written
from rubric_assets.judging.baselines import Rated
from rubric_assets.judging.verdicts import Citation, Judgment
from rubric_assets.rubric.model import Verdict
from rubric_assets.spec.model import Spec
from rubric_assets.study.cell import Paid, Reading
from rubric_assets.study.paid_work import Distilled, VariantVerdicts, Verdicts
from rubric_assets.study.study import Study
from rubric_assets.warehouse.rubric_rows import rubric_from_rows
from rubric_assets.warehouse.store import Address, Manifest, StoredCell
from rubric_assets.warehouse.tables import evaluated, inputs, judged, mutated, provenance, written

_COPIED_AFTER_S = 60


class Format1:
    def __init__(self, study: Study, address: Address, cells: Sequence[StoredCell]) -> None:
        self._study, self._address, self._rows = study, address, study.store.rows
        self._cells = [cell for cell in cells if cell.format_version == 1]
        self._of = cache(self._cells_of)
        self._spec = cache(self._spec_of)

    def readings(self, key: str, reading: Reading) -> list[str]:
        """What format 1 made of this input, if its files have not been written since."""
        old_key = "examples" if self._address.asset == "examples" else key.removesuffix(", as read")
        cell = next((cell for cell in self._cells if cell.key == old_key), None)
        if cell is None or cell.address.asset in ("rubrics", "variants"):
            return []
        spec = self._spec_behind(cell)
        if spec is None or _paths(spec, cell) != _paths(self._study.spec, cell):
            return []
        made = cell.created_at.replace(tzinfo=UTC).timestamp()
        # Format 1 hashed no bytes. In a copy, only modification times are the files' own.
        copied = self._study.store.file(cell).stat().st_ctime > made + _COPIED_AFTER_S
        stats = (entry.stat() for path in reading.files for entry in files_under(path))
        if any((s.st_mtime if copied else s.st_ctime) > made for s in stats):
            return []
        hashed = (inputs.PaperRow, inputs.CandidateRow, written.RubricRow)
        examples = self._rows(cell, written.ExampleRow)
        examples = (
            examples[-1:]
            if key == "shipped"
            else [e for e in examples[:-1] if key == (f"of {e.paper}" if e.paper else "file")]
        )
        return [
            cell.id,
            *(vars(row)["content_hash"] for table in hashed for row in self._rows(cell, table)),
            *(digest(row.paper, row.checklist) for row in examples),
        ]

    def paid_work(self, key: str, paid: Paid[Any]) -> tuple[object, dict[str, object]] | None:
        """The work, and the fields of its record."""
        for cell in self._cells:
            if cell.key != key or not (spec := self._spec_behind(cell)):
                continue
            then = {name: self._reading(cell, name, on) for name, on in paid.built_on.items()}
            same_files = all(then[name] in on.readings for name, on in paid.built_on.items())
            if cell.unfinished and paid.shape is VariantVerdicts and then == paid.readings:
                return None  # Its errors were not kept, and a replay finds them for nothing.
            same_choices = paid.choices(spec) == paid.choices(self._study.spec)
            if same_files and same_choices and (work := self._work(cell, paid.shape)) is not None:
                # A version 1 spec still sends the requests that it sent.
                method = paid.method if self._study.spec.version == 1 else "format-1"
                return work, {"method": method, "readings": then, "spec_hash": cell.spec_hash}
        return None

    def _reading(self, cell: StoredCell, name: str, today: StoredCell) -> object:
        if name == "base":
            bases = (base for base in self._cells if base.content == cell.inputs.get(name))
            return next((self._rows(b, written.RubricRow)[0].content_hash for b in bases), None)
        if name == "variants":  # They are matched one by one.
            return today.readings[-1]
        if cell.address.asset == "skill":
            return self._skill_reading(cell, name, today)
        value = cell.id if name == "files" else cell.inputs.get(name)
        return value[-1] if isinstance(value, list) else value

    def _skill_reading(self, cell: StoredCell, name: str, today: StoredCell) -> object:
        if name == "example":
            rows = (
                row for each in self._of("examples") for row in self._rows(each, written.ExampleRow)
            )
            seen = (
                digest(r.paper, r.checklist)
                for r in rows
                if digest(r.checklist) == cell.inputs[name]
            )
            return next((each for each in seen if each in today.readings), None)
        parsed = self._study.store.cells(Address(asset="parsed_papers", paper=cell.key))
        same = (each for each in parsed if each.inputs["files"] == cell.inputs["files"])
        hashes = (row.content_hash for each in same for row in self._rows(each, inputs.PaperRow))
        return next((each for each in hashes if each in today.readings), cell.id)

    def _work(self, cell: StoredCell, shape: type) -> object:
        readers: dict[object, Callable[[StoredCell], object]] = {
            Written: self._written,
            Distilled: self._skill,
            Rated: self._rating,
            Verdicts: self._labelled if cell.address.asset == "judge_eval" else self._verdicts,
            VariantVerdicts: self._trial,
        }
        return readers[shape](cell)

    def _transcript(self, cell: StoredCell) -> tuple[Any, ...]:
        return tuple(json.loads(row.message) for row in self._rows(cell, written.TranscriptRow))

    def _written(self, cell: StoredCell) -> Written:
        (row,) = self._rows(cell, written.RubricRow)
        rubric = rubric_from_rows(self._rows(cell, written.CriterionRow), row.scale)
        return Written(rubric, self._transcript(cell), row.by_passages, tuple(row.call_ids))

    def _skill(self, cell: StoredCell) -> Distilled:
        (row,) = self._rows(cell, written.SkillRow)
        return Distilled(row.text, self._transcript(cell), tuple(row.call_ids))

    def _rating(self, cell: StoredCell) -> Rated:
        (row,) = self._rows(cell, judged.ScoreRow)
        return Rated(row.score or 0.0, tuple(row.call_ids))

    def _verdicts(self, cell: StoredCell) -> Verdicts | None:
        citations = defaultdict(list)
        for c in self._rows(cell, judged.CitationRow):
            citation = Citation(c.path, c.start_line, c.end_line, c.quote, c.holds)
            citations[c.criterion_id].append(citation)
        judgments = [
            Judgment(
                row.criterion_id,
                cast(Verdict, row.corrected_from or row.verdict),
                row.reasoning.partition(". The judge: ")[2]
                if row.corrected_from
                else row.reasoning,
                tuple(citations[row.criterion_id]),
                row.unsupported,
                row.agreement,
                row.escalated,
                call_ids=tuple(row.call_ids),
            )
            for row in self._rows(cell, judged.JudgmentRow)
        ]
        for rubric in (*self._of("references"), *self._of("rubrics")):
            if self._rows(rubric, written.RubricRow)[0].content_hash == cell.inputs["rubric"]:
                texts = {c.criterion_id: c.text for c in self._rows(rubric, written.CriterionRow)}
                return Verdicts([texts[j.criterion_id] for j in judgments], judgments)
        return None

    def _labelled(self, cell: StoredCell) -> Verdicts | None:
        rows = self._rows(cell, evaluated.JudgeLabelRow)
        judgments = [
            Judgment(r.criterion_id, cast(Verdict, r.verdict), r.reasoning, call_ids=(*r.call_ids,))
            for r in rows
        ]
        return Verdicts([row.text for row in rows], judgments) if rows else None

    def _trial(self, cell: StoredCell) -> VariantVerdicts | None:
        """Format 1 kept which verdicts turned, beside those on the good repository."""
        candidate, files = cell.inputs["candidate"]
        wanted = {name: cell.inputs[name] for name in ("paper", "judge", "rubric")}
        wanted["candidate"] = files
        good = (
            self._verdicts(each)
            for each in self._of("judgments")
            if each.key == f"{cell.key} on {candidate}" and wanted.items() <= each.inputs.items()
        )
        described = (
            {row.variant: row.description for row in rows}
            for rows in (self._rows(each, mutated.VariantRow) for each in self._of("variants"))
            if digest([(row.variant, row.content_hash) for row in rows]) == cell.inputs["variants"]
        )
        original, descriptions = next(good, None), next(described, None)
        if original is None or descriptions is None:
            return None
        rows = self._rows(cell, mutated.VariantScoreRow)
        most = max((row.judged_share for row in rows), default=0)
        whole = [row for row in rows if row.judged_share == most]
        work = VariantVerdicts(original, {row.variant: descriptions[row.variant] for row in whole})
        for row in whole:
            work.not_asked[row.variant] = row.n_not_asked
            work.call_ids[row.variant] = row.call_ids
            work.changed[row.variant] = [
                replace(judgment, verdict="fail" if judgment.verdict == "pass" else "pass")
                for judgment in original.judgments
                if judgment.criterion_id in (*row.worse, *row.better)
            ]
        return work

    def _cells_of(self, asset: str) -> list[StoredCell]:
        paper = "" if asset == "results" else self._address.paper
        cells = self._study.store.cells(Address(asset=asset, paper=paper))
        return [cell for cell in cells if cell.format_version == 1]

    def _spec_behind(self, cell: StoredCell) -> Spec | None:
        """An interrupted run stored no spec. Its cells are also of the last spec that used them."""
        if spec := self._spec(cell.spec_hash):
            return spec
        last = self._last_manifest
        if last is None or all(each.id != cell.id for each in last.cells):
            return None
        rows = (row for each in last.cells for row in self._rows(each, provenance.ExperimentRow))
        return next((self._spec(row.spec_hash) for row in rows), None)

    @cached_property
    def _last_manifest(self) -> Manifest | None:
        manifests = self._study.store.run(1), self._study.store.manifest()
        return next((each for each in manifests if each and each.format_version == 1), None)

    def _spec_of(self, spec_hash: str) -> Spec | None:
        if spec_hash == self._study.spec_file.digest:
            return self._study.spec
        for cell in self._of("results"):
            for row in self._rows(cell, provenance.ExperimentRow):
                if row.spec_hash == spec_hash:
                    context = {"folder": self._study.spec_file.path.parent, "past": True}
                    return Spec.model_validate(yaml.safe_load(row.spec), context=context)
        return None


def _paths(spec: Spec, cell: StoredCell) -> object:
    """Where the spec says that this cell's files are."""
    own = {
        "references": spec.imports.get(cell.key.rpartition("/")[2]),
        "candidates": spec.candidates,
        "examples": spec.generate.example,
        "skill": spec.generate.skill,
        "judge_eval": spec.judge_eval,
    }.get(cell.address.asset)
    return spec.papers.path, own and own.model_dump()
