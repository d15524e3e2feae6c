"""The commands as functions. Each imports its libraries when it is first called."""

import json
import logging
import warnings
from dataclasses import asdict
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from rubric_assets.api.model import Model, configured
from rubric_assets.api.outcomes import Outcome, Results
from rubric_assets.corpus.candidates import lying_in, read_without
from rubric_assets.corpus.paper import Paper
from rubric_assets.corpus.reading import read_paper
from rubric_assets.corpus.repository import Repository
from rubric_assets.errors import InputError, RepliesPendingError, RubricsError
from rubric_assets.files import digest
from rubric_assets.project import Project
from rubric_assets.rubric import scoring
from rubric_assets.rubric.categories import with_categories
from rubric_assets.rubric.identity import rubric_digest
from rubric_assets.rubric.model import Rubric
from rubric_assets.rubric.reading import read_rubric
from rubric_assets.rubric.validation import validate
from rubric_assets.tasks.waiting import wait_for

if TYPE_CHECKING:
    from rubric_assets.llm.config import ModelConfig
    from rubric_assets.tasks.models import OpenSession

File = str | PathLike[str]
_LOG = logging.getLogger("rubric_assets")
_FAILURES_SHOWN = 5


def generate(
    paper: Paper | File,
    model: Model | str | None = None,
    *,
    setting: str = "direct",
    prompt: File | None = None,
    example: File | None = None,
    skill: File | None = None,
    project: File = ".",
) -> Rubric:
    """Write a rubric. Only the settings `extract` and `refined` can do without a model."""
    from rubric_assets.tasks.writing import read_brief, write_once, writing_options

    own, shown, procedure = (Path(file) if file else None for file in (prompt, example, skill))
    options = writing_options(setting, None, model is not None, own, shown, procedure)
    if model is None and options.settings[-1].needs_model:
        raise InputError(f"the setting {setting} needs a model; `extract` needs none")
    brief = read_brief(paper if isinstance(paper, Paper) else Path(paper), shown, procedure)
    work = "generate", brief.paper.id, setting, *map(str, (own, shown, procedure))
    config, session = _calling(model, project, work)
    return wait_for(write_once(brief, options, config, session, _LOG.info)).rubric


def judge(
    rubric: Rubric | File,
    repository: Repository | File,
    model: Model | str | None = None,
    *,
    paper: Paper | File | None = None,
    code_only: bool = False,
    evidence: Literal["repository", "passages", "files"] | None = None,
    instructions: File | None = None,
    errors: Literal["fail", "exclude"] = "fail",
    repeats: int = 1,
    project: File = ".",
) -> Outcome:
    """Judge each criterion. Without a model, by similarity: a weak baseline."""
    from rubric_assets.tasks import grading

    criteria = with_categories(_rubric(rubric))
    criteria = scoring.code_only(criteria) if code_only else criteria
    if isinstance(repository, Repository):
        files = repository
    else:
        exchange = _file(model.exchange) if isinstance(model, Model) else None
        ours = _project(project).responses, exchange, _file(rubric)
        files = read_without(Path(repository), lying_in(Path(repository), ours))
    text = paper if paper is None or isinstance(paper, Paper) else read_paper(Path(paper))
    choices = {
        "code_only": code_only,
        "evidence": evidence,
        "instructions": instructions and fspath(instructions),
        "errors": errors,
        "repeats": repeats,
    }
    work = "judge", rubric_digest(criteria), files.digest, text and text.id, choices
    config, session = _calling(model, project, work)
    options = grading.judge_options(config, choices)
    used, judgments = wait_for(
        grading.judge_once(options, config, criteria, files, text, session, _LOG.info)
    )
    grading.report_errors(judgments, _LOG.warning)
    document = grading.grading_document(used, options, criteria, judgments)
    document["skipped"] = [vars(each) for each in (*files.skipped, *used.left_out(files))]
    return _outcome(document, "judgments")


def audit(
    paper: File,
    repository: File,
    model: Model | str,
    *,
    rubric: Rubric | File | None = None,
    commit: str | None = None,
    out: File | None = None,
    project: File = ".",
) -> Outcome:
    """Say where a repository differs from its paper. Either may be an address."""
    from rubric_assets.tasks.auditing import Subject, audit_once

    given = None if rubric is None else _rubric(rubric)
    subject = Subject(fspath(paper), fspath(repository), commit, given, _file(rubric))
    work = "audit", subject.paper, subject.repository, commit, given and rubric_digest(given)
    config, session = _calling(model, project, work)
    if config is None:
        raise InputError("an audit needs a model")
    files = [Path(out)] if out else []
    done = wait_for(audit_once(subject, config, files, _project(project), session, _LOG.info))
    return _outcome(asdict(done[1]), "findings")


def compare(
    rubric: Rubric | File,
    reference: Rubric | File,
    model: Model | str | None = None,
    *,
    threshold: float | None = None,
    embedding: str | None = None,
    sample: int | None = None,
    project: File = ".",
) -> Outcome:
    """A rubric against a reference, by wording; with a model, also `covered` and `supported`."""
    from rubric_assets.embedding import DEFAULT_EMBEDDING
    from rubric_assets.metrics.options import SAMPLE_SIZE, STUDY_THRESHOLD
    from rubric_assets.tasks.comparing import by_reading, by_wording

    threshold = STUDY_THRESHOLD if threshold is None else threshold
    sample = SAMPLE_SIZE if sample is None else sample
    if not 0 < threshold <= 1 or sample < 2:
        raise InputError("`threshold` is a cosine above 0 and up to 1, and `sample` is at least 2")
    ours, theirs = _rubric(rubric), _rubric(reference)
    work = "compare", rubric_digest(ours), rubric_digest(theirs), sample
    config, session = _calling(model, project, work)
    found = by_wording(ours, theirs, threshold, embedding or DEFAULT_EMBEDDING)
    if config is None:
        return _outcome(found, "matches")
    return _outcome(found | wait_for(by_reading(ours, theirs, config, sample, session)), "readings")


def run(
    spec: File,
    *,
    offline: bool = False,
    ask_again: bool = False,
    upgrade: bool = False,
    project: File = ".",
) -> Results:
    """Materialize a spec. It raises unless all is done; `Results` still opens what is."""
    from rubric_assets.defs.launching import run_study
    from rubric_assets.defs.summary import summarize
    from rubric_assets.spec.loading import read_spec_file
    from rubric_assets.study.study import RunMode, Study

    mode = RunMode(offline, ask_again, upgrade)
    study = Study(read_spec_file(Path(spec)), _project(project), mode)
    with warnings.catch_warnings():
        # Dagster's own clean-up causes it wherever a loop is running.
        warnings.filterwarnings("ignore", ".*shutdown_asyncgens", RuntimeWarning)
        summary = summarize(study, run_study(study, _LOG.info))
    for warning in (*(notice["message"] for notice in summary["notices"]), *summary["warnings"]):
        _LOG.warning(warning)
    if summary["waiting"] and not summary["stopped"]:
        folders = (f"; {n} requests are open in {at}" for at, n in summary["open_requests"].items())
        raise RepliesPendingError(
            f"{len(summary['waiting'])} results wait for replies{''.join(folders)}"
        )
    causes = [f"{f['asset']}, {f['key']}: {f['message']}" for f in summary["failures"]]
    if causes or summary["stopped"]:
        listed = "\n".join(causes[:_FAILURES_SHOWN] or [summary["stopped"]])
        raise RubricsError(f"the results of {study.spec.name} are partial:\n{listed}")
    return Results(study.spec.name, project=project)


def _calling(
    model: Model | str | None, project: File, work: tuple[object, ...]
) -> "tuple[ModelConfig | None, OpenSession]":
    """`work` tells this job's open requests from another's in an exchange folder."""
    from rubric_assets.tasks.models import one_off_session

    given = Model(model) if isinstance(model, str) else model
    config, flags = configured(given) if given else (None, {})
    named = digest(*work, config and config.identity)
    return config, partial(one_off_session, _project(project), _LOG.warning, work=named, **flags)


def _project(folder: File) -> Project:
    return Project(Path(folder).resolve())


def _rubric(given: Rubric | File) -> Rubric:
    if not isinstance(given, Rubric):
        return read_rubric(Path(given))
    validate(given, "the rubric")
    return given


def _file(given: Rubric | File | None) -> Path | None:
    return None if given is None or isinstance(given, Rubric) else Path(given)


def _outcome(document: dict[str, Any], rows: str) -> Outcome:
    return Outcome(json.loads(json.dumps(document, default=str)), rows)
