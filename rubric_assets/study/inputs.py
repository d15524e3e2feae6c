"""Fingerprints of the files that a paper's stages read, for noticing that they changed."""

from rubric_assets.errors import InputError
from rubric_assets.files import digest
from rubric_assets.study.candidates import candidate_sources
from rubric_assets.study.papers import source_signature
from rubric_assets.study.references import rubric_files
from rubric_assets.study.study import Study


def paper_files_signature(study: Study, paper: str) -> str:
    rubrics = [path for paths in rubric_files(study, paper).values() for path in paths]
    reviews = study.project.reviews / study.spec.name / paper
    return digest(source_signature(study, paper), [study.signature(p) for p in (*rubrics, reviews)])


def candidate_files_signature(study: Study, paper: str) -> str:
    try:
        sources = candidate_sources(study, paper)
    except InputError as error:
        return digest(str(error))
    return digest(
        [(source.name, source.system, study.signature(source.path)) for source in sources]
    )
