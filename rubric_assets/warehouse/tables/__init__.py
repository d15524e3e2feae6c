"""Every stored table, declared once as a row type with the comments that SQL users see."""

from importlib import import_module
from pkgutil import iter_modules

from rubric_assets.warehouse.tables.row import Row

__all__ = ["TABLES", "Row"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

TABLES: dict[str, type[Row]] = {row.table: row for row in Row.__subclasses__()}
