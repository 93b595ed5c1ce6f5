import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sigedge
from sigedge.audit import chain
from sigedge.store import database, events, log, registry
from support.events import Undeclared

ROOT = Path(sigedge.__file__).parents[1]


def test_a_mistyped_or_missing_field_is_refused():
    with pytest.raises(TypeError, match="'nmae'"):
        events.PersonAdded(person_id="1", nmae="A")
    with pytest.raises(TypeError, match="'person_id'"):
        events.PersonAdded(name="A")


def test_only_given_fields_are_stored_and_personal_ones_apart():
    assert events.PersonEdited(name=None).parts() == ({}, {"name": None})
    assert events.PersonRenumbered(apart=["k"], person_id="2").parts() == (
        {"apart": ["k"]},
        {"person_id": "2"},
    )


def test_every_kind_has_words_and_no_id_name_or_note_is_kept_for_ever():
    assert len(registry.KINDS) > 60
    assert all(kind.wording for kind in registry.KINDS.values())
    for name in ("person_id", "note", "reason", "ruling_reason", "account", "seat"):
        kept = {
            k.kind for k in registry.KINDS.values() if name in k.fields and not k.fields[name].is_personal
        }
        assert {kind for kind in kept if not (name == "note" and kind.startswith("slip."))} == set()  # a key


def test_every_field_of_a_projected_kind_has_a_column(base):
    # They steer a sync, an erasure or an export, or explain a removal, a change or a ruling.
    only_logged = {"apart", "told_apart", "by_supervisor", "person_id", "holder", "cause", "change"}
    with base.reading() as db:
        for kind, table in db.execute("SELECT kind, table_name FROM kinds").fetchall():
            assert set(registry.KINDS[kind].fields) - set(db.table(table).columns_dict) <= only_logged, kind


def test_kinds_are_spelt_only_in_the_registry():
    spelt = re.compile("|".join(f"""["']{re.escape(kind)}["']""" for kind in registry.KINDS))
    sources = [file for folder in ("sigedge", "web") for file in (ROOT / folder).rglob("*.py")]
    assert [file.name for file in sources if spelt.search(file.read_text())] == ["events.py"]


def test_an_upgrade_replays_what_the_older_release_stored_without_understanding(tmp_path, monkeypatch):
    with sigedge.CaseBase(home := tmp_path / "home") as base, base.changing() as changes:
        person = changes.add_person("1", "A")
        changes.record(person, Undeclared("person.edited", personal={"nickname": "Al"}))
        changes.record(hall := log.new_key(), Undeclared("hall.opened", {"room": "North"}))
    (later := tmp_path / "later.sql").write_text("""
        ALTER TABLE people ADD COLUMN nickname TEXT;
        CREATE TABLE halls (key TEXT PRIMARY KEY, room TEXT);
        INSERT INTO kinds VALUES ('hall.opened', 'put', 'halls', 'key');
    """)
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, later])
    with sigedge.CaseBase(home) as base:
        assert list(chain.faults(base.store)) == []
    with closing(sqlite3.connect(home / database.FILE_NAME)) as db:
        assert db.execute("SELECT name, nickname FROM people").fetchall() == [("A", "Al")]
        assert db.execute("SELECT * FROM halls").fetchall() == [(hall, "North")]
