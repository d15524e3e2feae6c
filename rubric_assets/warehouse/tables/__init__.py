"""Every stored table, declared once as a row type with the comments that SQL users see."""

from rubric_assets.warehouse.tables import inputs, judged, measured, provenance, written
from rubric_assets.warehouse.tables.row import Row

__all__ = ["TABLES", "Row", "inputs", "judged", "measured", "provenance", "written"]

TABLES: dict[str, type[Row]] = {row.table: row for row in Row.__subclasses__()}
