"""Fingerprints of the files that a paper's stages read, for noticing that they changed."""

from pathlib import Path

from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.study.candidates import candidate_sources
from rubric_assets.study.papers import PARSED_PAPERS, source_files, source_signature
from rubric_assets.study.references import rubric_files
from rubric_assets.study.reviewed import review_files
from rubric_assets.study.study import Study


def paper_files_signature(study: Study, paper: str) -> str:
    rubrics = [path for paths in rubric_files(study, paper).values() for path in paths]
    # Only reading a paper tells which files elsewhere it inputs.
    latest = study.store.cells(PARSED_PAPERS.address(paper))[:1]
    home, beside = study.sources[paper].path, set(source_files(study, paper))
    read = (Path(name) for cell in latest for name in cell.signatures)
    elsewhere = [path for path in read if path not in beside and not path.is_relative_to(home)]
    files = (*rubrics, *elsewhere, *review_files(study, paper))
    return digest(source_signature(study, paper), [study.signature(path) for path in files])


def candidate_files_signature(study: Study, paper: str) -> str:
    try:
        sources = candidate_sources(study, paper)
    except InputError as error:
        return digest(str(error))
    return digest(
        [(source.name, source.system, study.signature(source.path)) for source in sources]
    )
