"""The verdicts that a changed candidate keeps from its earlier state."""

from pydantic import BaseModel, ValidationError

from rubric_assets.corpus.repository import Repository
from rubric_assets.errors import InputError
from rubric_assets.files import digest, write_atomic
from rubric_assets.judging.changes import Earlier, file_marks, unaffected
from rubric_assets.judging.verdicts import Judgment
from rubric_assets.rubric.identity import demands_digest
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
    readings = paid.readings | {"rubric": demands_digest(case[0])}
    name = digest(readings, paid.choices(study.spec), paid.method)
    path = study.project.responses / "carried" / f"{name}.json"
    try:
        carried = _Carried.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path}: the file is damaged. Restore it, or delete it") from None
    except FileNotFoundError:
        carried = _Carried()
        records = () if study.mode.offline else study.store.paid_records(address)
        if record := next(
            (r for r in records if r.key == key and _is_earlier(study, r, paid)), None
        ):
            work = load_work(study, record, Verdicts)
            carried.judgments += unaffected(*case, Earlier(work.judgments, work.marks)).values()
        if remember and not study.mode.offline:
            write_atomic(path, carried.model_dump_json())
    return Earlier(carried.judgments, file_marks(case[1]))


def _is_earlier(study: Study, record: PaidRecord, paid: Paid[Verdicts]) -> bool:
    """Only the candidate differs."""
    differing = {
        name for name, reading in paid.readings.items() if record.readings[name] != reading
    }
    same_judge = digest(record.inputs["choices"]) == digest(paid.choices(study.spec))
    return same_judge and record.method == paid.method and differing == {"candidate"}
