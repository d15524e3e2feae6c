"""Storing a sheet that a reviewer has edited."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.project import Project
from rubric_assets.review.merging import apart, merge, rows_of
from rubric_assets.review.opinions import disagree, name_and_version, opinions_in, standing
from rubric_assets.review.published import rubric_with_hash
from rubric_assets.review.sheets import (
    CriterionOrigin,
    Subject,
    VerdictOrigin,
    edited_rubric,
    read_origin,
    reviewed_verdict,
)
from rubric_assets.review.stored import (
    ReviewedRubric,
    ReviewedVerdict,
    ReviewedVerdicts,
    reviewed_rubrics,
    reviewed_verdicts,
    store,
)
from rubric_assets.rubric.fields import Entry, as_text
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.tabular import read_table
from rubric_assets.rubric.validation import validate


@dataclass(frozen=True)
class ImportedRubric:
    experiment: str
    rubric_id: str
    """The version that holds what the sheet says."""
    is_new: bool
    n_criteria: int
    n_reworded_or_added: int
    merged_with: list[str]
    replaces: str | None
    """The version that this reviewer's earlier copy of the same export made."""
    conflicts: list[str]


@dataclass(frozen=True)
class ImportedVerdicts:
    experiment: str
    rubric_id: str
    """Several are joined by commas."""
    n_corrected: int
    n_confirmed: int
    n_new: int
    """Of those, how many this reviewer had not given already."""
    n_notes_ignored: int
    """Notes beside verdicts that were neither changed nor confirmed."""
    conflicts: list[str]


def import_sheet(path: Path, project: Project, reviewer: str) -> ImportedRubric | ImportedVerdicts:
    """Store the whole sheet, or nothing if any row is wrong."""
    rows = [(entry, read_origin(entry, str(path))) for entry in read_table(path, str(path))]
    sources = {
        origin.subject if isinstance(origin, CriterionOrigin) else origin.subject.experiment
        for _, origin in rows
        if origin
    }
    if not sources:
        raise InputError(
            f"{path}: no row has an origin; import a sheet that `rubrics review export` wrote, "
            "with its origin column"
        )
    if len(sources) > 1:
        raise InputError(
            f"{path}: the rows come from {len(sources)} exports; import each by itself"
        )
    importer = _Importer(path, project, reviewer)
    if isinstance(sources.pop(), Subject):
        return importer.rubric([(e, o) for e, o in rows if not isinstance(o, VerdictOrigin)])
    if added := [entry for entry, origin in rows if not origin]:
        raise InputError(f"{path}: {added[0].place} has no origin; verdicts cannot be added")
    return importer.verdicts([(e, o) for e, o in rows if isinstance(o, VerdictOrigin)])


@dataclass(frozen=True)
class _Importer:
    path: Path
    project: Project
    reviewer: str

    def rubric(self, rows: list[tuple[Entry, CriterionOrigin | None]]) -> ImportedRubric:
        sheet, origins = edited_rubric(rows, str(self.path)), [o for _, o in rows if o]
        subject, exported = origins[0].subject, origins[0].digest
        name, version = name_and_version(subject.rubric_id)
        with self._lock():
            stored = [r for f in subject.folders(self.project) for r in reviewed_rubrics(f)]
            named = [r for r in stored if name_and_version(r.parent_id)[0] == name]
            parent_hash, line = _line(named, origins)
            review = ReviewedRubric(
                **self._stamp(subject),
                parent_id=f"{subject.paper}/{name}",
                parent_hash=parent_hash,
                version=max([version, *(each.version for each in named)]) + 1,
                exported_from=subject.rubric_id,
                rubric=sheet,
            )
            copies = [r for r in line if r.exported_from == subject.rubric_id]
            own = next((r for r in reversed(copies) if r.reviewer == self.reviewer), None)
            is_edited = bool(own) or rubric_digest(sheet) != exported
            is_behind = line and rubric_digest(line[-1].rubric) != (subject.review_hash or exported)
            if is_behind and is_edited and (own is not line[-1] or line[-1].sheet):
                review = self._merged(review, line, own, exported)
            same = line[-1] if line else None
            if same and (is_edited or is_behind) and not _same(same.rubric, review.rubric):
                same = None
            is_new = is_edited and not same
            if is_new:
                store(subject.folder(self.project), review)
            elif same and (same.parent_hash != parent_hash or (same.conflicts and not is_behind)):
                # The sheet says which rubric a format 1 review is of, or accepts the merge.
                restated = {"parent_hash": parent_hash, "parent_id": review.parent_id}
                restated_review = same.model_copy(update=restated | {"conflicts": []})
                store(subject.folder(self.project), restated_review)
        holder = review if is_new else same
        before = {(origin.id, origin.text) for origin in origins}
        return ImportedRubric(
            subject.experiment,
            f"{review.parent_id}@v{holder.version}" if holder else subject.rubric_id,
            is_new,
            n_criteria=len(review.rubric.criteria),
            n_reworded_or_added=sum((c.id, c.text) not in before for c in sheet.criteria),
            merged_with=sorted({r.reviewer for r in line if review.sheet} - {self.reviewer}),
            replaces=f"{own.parent_id}@v{own.version}" if own and is_new else None,
            conflicts=[f"{id_}: {said}" for id_, said in review.conflicts],
        )

    def _merged(
        self,
        review: ReviewedRubric,
        line: list[ReviewedRubric],
        own: ReviewedRubric | None,
        exported: str,
    ) -> ReviewedRubric:
        """A reviewer's second copy brings what changed since their first."""
        bases = [own.sheet or own.rubric] if own and own.parent_hash else []
        bases += [each.rubric for each in line if rubric_digest(each.rubric) == exported]
        try:
            base = bases[0] if bases else rubric_with_hash(self.project.database, exported)
            sheet = apart(base, line[-1].rubric, review.rubric, f"-{digest(self.reviewer)[:4]}")
            rubric, clashes = merge(base, line[-1].rubric, sheet)
        except InputError as error:
            raise InputError(f"{self.path}: not merged with earlier reviews: {error}") from error
        validate(rubric, f"{self.path}, merged with earlier reviews")
        conflicts = list(line[-1].conflicts)
        versions = [*(rows_of(each.rubric) for each in line), rows_of(sheet)]
        for id_, names in clashes.items():
            said = [
                ", ".join(f"{name} {rows[id_][name]!r}" for name in names)
                if id_ in rows
                else "delete it"
                for rows in versions
            ]
            other = line[said.index(said[-2])].reviewer
            sides = f"{other} says {said[-2]}; {self.reviewer} says {said[-1]}, which counts"
            conflicts.append((id_, sides))
        merged = {"rubric": rubric, "sheet": sheet, "conflicts": conflicts}
        return review.model_copy(update=merged)

    def verdicts(self, rows: list[tuple[Entry, VerdictOrigin]]) -> ImportedVerdicts:
        given: dict[Subject, dict[tuple[str, ...], ReviewedVerdict]] = defaultdict(dict)
        confirmed = notes_ignored = new = 0
        for entry, origin in rows:
            if not (said := reviewed_verdict(entry, origin, str(self.path))):
                notes_ignored += bool(as_text(entry.fields.get("note")))
            elif given[origin.subject].setdefault(_key(said), said) is not said:
                raise InputError(
                    f"{self.path}: {entry.place} reviews the same verdict as an earlier row"
                )
            else:
                confirmed += said.verdict == origin.verdict
        conflicts: list[str] = []
        with self._lock():
            for subject, verdicts in given.items():
                new += self._add_verdicts(subject, verdicts, conflicts)
        return ImportedVerdicts(
            rows[0][1].subject.experiment,
            ", ".join(sorted({origin.subject.rubric_id for _, origin in rows})),
            n_corrected=sum(map(len, given.values())) - confirmed,
            n_confirmed=confirmed,
            n_new=new,
            n_notes_ignored=notes_ignored,
            conflicts=conflicts,
        )

    def _add_verdicts(
        self, subject: Subject, given: dict[tuple[str, ...], ReviewedVerdict], conflicts: list[str]
    ) -> int:
        folder, on = subject.folder(self.project), defaultdict(list)
        for opinion in opinions_in(reviewed_verdicts(folder)):
            on[_key(opinion.said)].append(opinion)
        # Sheet by sheet, or an old one's unchanged rows would undo what a later one took back.
        own = {
            (key, opinion.said.export): opinion.said
            for key, opinions in on.items()
            for opinion in opinions
            if opinion.review.reviewer == self.reviewer
        }
        new = [said for key, said in given.items() if own.get((key, said.export)) != said]
        review = ReviewedVerdicts(**self._stamp(subject), verdicts=new)
        if review.verdicts:
            store(folder, review)
        for opinion in opinions_in([review]):
            if disagree(sides := standing([*on[_key(said := opinion.said)], opinion])):
                place = f"{said.rubric_id} on {said.candidate}, {said.criterion_id}"
                conflicts.append(f"{place}: {'; '.join(map(str, sides))}, which counts")
        return len(review.verdicts)

    def _stamp(self, subject: Subject) -> dict[str, Any]:
        who = {"source": self.path.name, "reviewer": self.reviewer}
        return who | {"imported_at": datetime.now(UTC), "title": subject.title}

    def _lock(self) -> FileLock:
        self.project.reviews.mkdir(parents=True, exist_ok=True)
        return FileLock(self.project.reviews / ".lock")


def _line(
    named: list[ReviewedRubric], origins: list[CriterionOrigin]
) -> tuple[str | None, list[ReviewedRubric]]:
    """The hash of the sheet's original, and the reviews of that, oldest first."""
    subject, texts = origins[0].subject, {origin.text for origin in origins}
    version = name_and_version(subject.rubric_id)[1]
    known = {each.version: each.parent_hash for each in named} | {1: origins[0].digest}
    parent_hash = subject.parent_hash or known.get(version)
    return parent_hash, [
        each
        for each in sorted(named, key=lambda each: each.version)
        if each.parent_hash == parent_hash
        or (each.parent_hash is None and texts & {c.text for c in each.rubric.criteria})
    ]


def _same(one: Rubric, other: Rubric) -> bool:
    """But for the ids of criteria, which format 1 gave to added rows by position."""
    unnamed = (
        replace(rubric, criteria=tuple(replace(c, id="") for c in rubric.criteria))
        for rubric in (one, other)
    )
    return len(set(map(rubric_digest, unnamed))) == 1


def _key(said: ReviewedVerdict) -> tuple[str, ...]:
    place = said.rubric_id, said.candidate, said.candidate_hash
    return *place, said.criterion_id, said.criterion_text
