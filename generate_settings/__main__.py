"""Run `python -m generate_settings` at the top of the repository."""

from pathlib import Path

from generate_settings.declarations import FILES, with_declarations
from generate_settings.page import with_tables
from generate_settings.schema import schema_text

for module in map(Path, FILES):
    module.write_bytes(with_declarations(module.read_text("utf-8")).encode())
page = Path("docs/settings.md")
page.write_bytes(with_tables(page.read_text("utf-8")).encode())
Path("packrat_tasks/packrat.schema.json").write_bytes(schema_text().encode())
