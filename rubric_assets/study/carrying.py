"""The verdicts that outlast a change to the candidate, or to other criteria of the rubric."""

from collections.abc import Mapping
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from rubric_assets.corpus.repository import Repository
from rubric_assets.errors import InputError
from rubric_assets.files import digest, write_atomic
from rubric_assets.judging.changes import Earlier, demands, file_marks, unaffected
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.review.opinions import name_and_version
from rubric_assets.rubric.model import Rubric
from rubric_assets.study.cell import Paid
from rubric_assets.study.paid_work import Verdicts
from rubric_assets.study.saving import load_work
from rubric_assets.study.study import Study
from rubric_assets.warehouse.store import Address, PaidRecord


class _Carried(BaseModel):
    format: int = 2
    judgments: list[Judgment] = []


def carried_verdicts(
    study: Study,
    address: Address,
    key: str,
    paid: Paid[Verdicts],
    case: tuple[Rubric, Repository],
    *,
    remember: bool,
) -> Earlier:
    """They decide which requests are sent, so a replay needs them: they lie with the replies."""
    asked = demands(*case)
    # In their order, on which the requests depend.
    readings = paid.readings | {"rubric": digest(list(asked.items()))}
    name = digest(readings, paid.choices(study.spec), paid.method)
    path = study.project.responses / "carried" / f"{name}.json"
    try:
        carried = _Carried.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path}: the file is damaged. Restore it, or delete it") from None
    except FileNotFoundError:
        records = () if study.mode.offline else study.store.paid_records(address)
        latest: dict[str, PaidRecord] = {}
        for record in (each for each in records if _is_earlier(study, each, key, paid)):
            latest.setdefault(record.key, record)
        kept: dict[str, Judgment] = {}
        # Its own verdicts count before those of other versions, and later ones before earlier.
        for record in sorted(latest.values(), key=lambda each: (each.key == key, _split(each.key))):
            work = load_work(study, record, Verdicts)
            kept |= unaffected(*case, Earlier(_of_same_demands(work, asked), work.marks))
        carried = _Carried(judgments=list(kept.values()))
        if remember and not study.mode.offline:
            write_atomic(path, carried.model_dump_json())
    return Earlier(carried.judgments, file_marks(case[1]))


def _is_earlier(study: Study, record: PaidRecord, key: str, paid: Paid[Verdicts]) -> bool:
    """Of the same rubric in any version, by the same judge, on the same paper."""
    if _split(record.key)[0] != _split(key)[0]:
        return False
    differing = {
        name for name, reading in paid.readings.items() if record.readings[name] != reading
    }
    same_judge = digest(record.inputs["choices"]) == digest(paid.choices(study.spec))
    is_changed = bool(differing) and "paper" not in differing
    return same_judge and record.method == paid.method and is_changed


def _split(key: str) -> tuple[tuple[str, str], int]:
    """A cell's rubric and candidate, and the version of the rubric."""
    rubric_id, _, candidate = key.partition("/")[2].partition(" on ")
    name, version = name_and_version(f"/{rubric_id}")
    return (name, candidate), version


def _of_same_demands(work: Verdicts, asked: Mapping[str, str]) -> list[Judgment]:
    """Under today's ids, which may be mere row numbers."""
    by_demand = {work.demands.get(j.criterion_id): j for j in work.judgments}
    return [
        replace(by_demand[demand], criterion_id=id_)
        for id_, demand in asked.items()
        if demand in by_demand
    ]
