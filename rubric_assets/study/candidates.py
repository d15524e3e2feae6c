"""The stage that reads candidate repositories."""

from functools import partial

from rubric_assets.corpus.candidates import read_repository
from rubric_assets.corpus.discovery import find_candidates
from rubric_assets.corpus.repository import CandidateSource, Repository
from rubric_assets.errors import InputError
from rubric_assets.files import content_digest
from rubric_assets.study.cell import Cell, Reading, Result
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.tables.inputs import CandidateRow, SkippedFileRow


def candidate_sources(study: Study, paper: str) -> list[CandidateSource]:
    return find_candidates(study.spec.candidates.path, paper) if study.spec.candidates else []


def load_repository(study: Study, row: CandidateRow) -> Repository:
    """The candidate's files, which are read in place and not stored."""
    for source in candidate_sources(study, row.paper):
        if source.name == row.candidate:
            repository = read_repository(source.path)
            if repository.digest == row.content_hash:
                return repository
    raise InputError(f"the candidate '{row.candidate}' changed during the run; run again")


def _plan(study: Study, paper: str) -> list[Cell]:
    return [
        Cell(
            source.name,
            partial(_read, paper, source),
            {"files": study.signature(source.path), "system": source.system},
        )
        for source in candidate_sources(study, paper)
    ]


def _read(paper: str, source: CandidateSource) -> Result:
    repository = read_repository(source.path)
    header = CandidateRow(
        paper=paper,
        candidate=source.name,
        system=source.system,
        synthetic=False,
        n_files=len(repository.files),
        n_skipped=len(repository.skipped),
        content_hash=repository.digest,
    )
    skipped = (
        SkippedFileRow(paper=paper, candidate=source.name, **vars(s)) for s in repository.skipped
    )
    return Result(
        [header, *skipped], Reading(repository.digest, content_digest(source.path), [source.path])
    )


CANDIDATES = Stage(
    "candidates",
    "The repositories to judge: how many files are evidence, and which were skipped.",
    _plan,
    applies=lambda spec: spec.candidates is not None,
)
