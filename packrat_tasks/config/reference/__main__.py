"""Run `python -m packrat_tasks.config.reference` at the top of the repository."""

from pathlib import Path

from packrat_tasks.config.reference.declarations import FILES, with_declarations
from packrat_tasks.config.reference.page import with_tables
from packrat_tasks.config.reference.schema import schema_text

for module in map(Path, FILES):
    module.write_bytes(with_declarations(module.read_text("utf-8")).encode())
page = Path("docs/settings.md")
page.write_bytes(with_tables(page.read_text("utf-8")).encode())
Path("packrat_tasks/packrat.schema.json").write_bytes(schema_text().encode())
