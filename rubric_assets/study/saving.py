"""Storing a cell's paid work, and the rows that today's code derives from it."""

import json
from functools import cache, cached_property
from typing import Any

from pydantic import TypeAdapter

from rubric_assets.files import code_digest
from rubric_assets.study.cell import Cell, Paid, Reading, Result
from rubric_assets.study.format1 import Format1
from rubric_assets.study.study import Stage, Study
from rubric_assets.warehouse.store import PaidRecord, StoredCell

_adapter: Any = cache(TypeAdapter)


def load_work(study: Study, record: PaidRecord, shape: Any) -> Any:
    return _adapter(shape).validate_python(json.loads(study.store.work(record)))


class Partition:
    def __init__(self, study: Study, stage: Stage, paper: str) -> None:
        self._study, self._stage, self._paper = study, stage, paper
        self._address = stage.address(paper)

    def derive(self, cell: Cell) -> StoredCell | None:
        """None while its paid work is missing."""
        study = self._study
        if stored := study.find(self._stage, self._paper, cell):
            return stored
        facts: dict[str, Any] = {"key": cell.key, "inputs": cell.inputs, "code": code_digest()}
        if paid := cell.paid:
            record = study.find_paid(self._stage, self._paper, cell) or self._take_over(cell, paid)
            if record is None:
                return None
            made = cell.derive(load_work(study, record, paid.shape), record)
            facts |= {
                "inputs": {**record.inputs, **cell.inputs},
                "spec_hash": record.spec_hash,
                "method": record.method,
                "outdated": paid.outdates(record),
            }
        else:
            record, made = None, cell.derive()
            facts["spec_hash"] = study.spec_file.digest
        result = made if isinstance(made, Result) else Result(made)
        facts |= {"unfinished": result.unfinished, "failed": result.failed}
        if result.reading:
            facts |= self._edition(cell.key, result.reading)
        cell_id = study.cell_id(self._stage, self._paper, cell, record)
        return study.store.save(self._address, cell_id, result.rows, facts)

    def keep(self, cell: Cell, paid: Paid[Any], work: object, **facts: Any) -> PaidRecord:
        study = self._study
        today = {
            "method": paid.method,
            "readings": paid.readings,
            "spec_hash": study.spec_file.digest,
        }
        return study.store.save_paid(
            self._address,
            study.paid_id(self._stage, self._paper, cell),
            json.dumps(_adapter(paid.shape).dump_python(work, mode="json")),
            {"key": cell.key, "inputs": paid.inputs(study.spec)} | today | facts,
        )

    def _take_over(self, cell: Cell, paid: Paid[Any]) -> PaidRecord | None:
        found = self._format1.paid_work(cell.key, paid)
        return self.keep(cell, paid, found[0], **found[1]) if found else None

    def _edition(self, key: str, reading: Reading) -> dict[str, object]:
        """An input stays the same edition while its bytes are the same, or what is read of them."""
        same = (
            cell
            for cell in self._earlier
            if cell.key == key
            and cell.readings
            and (cell.source == reading.source or cell.readings[-1] == reading.hash)
        )
        earlier = next(same, None)
        hashes = earlier.readings if earlier else self._format1.readings(key, reading)
        aliases = set(reading.aliases)
        for cell in self._earlier:
            if cell.key == key and set(reading.aliases).intersection(cell.aliases):
                aliases.update(cell.readings, cell.aliases)
        return {
            "aliases": sorted(aliases),
            "source": reading.source,
            "edition": earlier.edition if earlier else reading.source,
            "readings": [*(each for each in hashes if each != reading.hash), reading.hash],
            "signatures": {str(path): self._study.signature(path) for path in reading.files},
        }

    @cached_property
    def _earlier(self) -> list[StoredCell]:
        return self._study.store.cells(self._address)

    @cached_property
    def _format1(self) -> Format1:
        return Format1(self._study, self._address, self._earlier)
