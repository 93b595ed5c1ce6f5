"""Odd input for each parser that the project wrote, with the rounds that a full run gives it."""

from system.stresses.fuzzing import backups, forms, sheets, sticks, tables, texts, upgrades, wire
from system.stresses.fuzzing.harness import Target

TARGETS: dict[str, tuple[Target, int]] = {
    "texts": (texts.cases, 10_000),
    "csv": (tables.csv_cases, 3000),
    "xlsx": (tables.xlsx_cases, 600),
    "sheet-codes": (sheets.cases, 40),
    "daemon": (wire.daemon_cases, 1000),
    "daemon-client": (wire.client_cases, 1000),
    "requests": (sticks.request_cases, 300),
    "manifests": (sticks.manifest_cases, 300),
    "events": (sticks.event_cases, 400),
    "backups": (backups.cases, 600),
    "upgrades": (upgrades.cases, 60),
    "forms": (forms.cases, 25),
}
