import io
import json
import re
import zipfile

import openpyxl
import pytest

from sigedge import UnknownPersonError
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.exports import ToBrowser
from sigedge.imaging.decoding import encode_png
from sigedge.people import service
from sigedge.people.specimens import undo_addition
from sigedge.roles import Role, Staff
from sigedge.store import aliases, log, projection, records
from sigedge.synthetic import Writer
from support.events import Undeclared

OWNER, OTHER = Writer(2), Writer(8)


def export_person(base, person_id):
    return service.export_person(base, Staff("admin1", Role.ADMIN), person_id, ToBrowser()).content


def exported(base, person_id):
    with zipfile.ZipFile(io.BytesIO(export_person(base, person_id))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(files["record.json"]), files


def test_it_holds_their_files_checks_and_places_and_nobody_elses(base):
    base.enrol("ID-7301", map(OWNER.sign, range(5)), "Synthetic writer 2")
    base.enrol("ID-9944", OTHER.sign(0), "Synthetic writer 8")
    base.set_note("ID-7301", "Left hand")
    hall, shared = log.new_key(), log.new_key()
    own = check_service.record(base, examine(base, OWNER.sign(50), "ID-7301"))
    check_service.record(base, examine(base, OWNER.sign(51), "ID-9944"))
    with base.changing() as changes:
        changes.record(hall, Undeclared("hall.made", personal={"room": "Hall A"}))
        for person_id in ("ID-7301", "ID-9944"):
            changes.record(
                log.new_key(),
                Undeclared("hall.seated", {"hall": hall}, {"person_id": person_id, "seat": "A1"}),
            )
            changes.record(shared, Undeclared("hall.noted", personal={"person_id": person_id}))

    record, files = exported(base, "ID-7301")
    kinds = [entry["kind"] for entry in record["entries"]]
    assert kinds == [
        "person.added",
        *["specimen.added"] * 5,
        "person.edited",
        "check.made",
        "hall.seated",
        "hall.noted",
    ]
    assert record["enrolled"][0]["note"] == "Left hand"
    assert (
        files[record["entries"][1]["fields"]["file"]] == files["files/001.png"] == encode_png(OWNER.sign(0))
    )
    assert [entry["fields"] for entry in record["context"]] == [{"room": "Hall A"}]
    assert [name for name in files if name.startswith("checks/")] == [f"checks/{own.key}.png"]
    assert len(record["resembling_checks"]) == 1
    assert "ID-9944" not in str(record)

    theirs, _ = exported(base, "ID-9944")  # their check points at the person whom it resembled
    assert "ID-7301" not in str(theirs)
    assert "writer 2" not in str(theirs)


def test_it_is_written_for_the_person(base):
    base.enrol("ID-7301", [*map(OWNER.sign, range(3)), OTHER.sign(0)], "Synthetic <writer> 2")
    with base.changing() as changes:
        changes.record(hall := log.new_key(), Undeclared("hall.made", personal={"room": "Hall A"}))
        seat = Undeclared("hall.seated", {"hall": hall}, {"person_id": "ID-7301", "seat": "A1"})
        changes.record(log.new_key(), seat)
    _, files = exported(base, "ID-7301")
    page = files["Read me.html"].decode()
    assert "Synthetic &lt;writer&gt; 2" in page
    assert "may be somebody else's: 1." in page
    assert re.findall('<img src="(.+?)"', page) == [name for name in files if name.startswith("files/")]
    rows = list(openpyxl.load_workbook(io.BytesIO(files["record.xlsx"])).active.values)
    assert [row[1] for row in rows[:3]] == ["What happened", "Enrolled", "Added a specimen"]
    assert rows[-1][2] == "Room: Hall A; Seat: A1"
    assert all(row[1] in page for row in rows)
    assert not re.search(r"[0-9a-f]{32}|specimen\.added", f"{page}{rows}")


def test_a_specimen_that_may_be_somebody_elses_is_listed_without_its_picture(base):
    base.enrol("7", [*map(OWNER.sign, range(3)), OTHER.sign(0)])
    base.enrol("7", OWNER.sign(3))
    keys = [specimen.key for specimen in base.specimens("7")]
    base.retire("7", keys[0])
    with base.changing() as changes:
        undo_addition(changes, records.key_of(changes.db, "7"))
    record, files = exported(base, "7")
    assert record["withheld_specimens"] == sorted(keys[3:])
    assert [files[name] for name in files if ".png" in name] == [encode_png(OWNER.sign(n)) for n in range(3)]
    base.confirm("7", keys[3])
    assert exported(base, "7")[0]["withheld_specimens"] == [keys[4]]


def test_it_is_on_the_record_and_reaches_every_key_of_the_person(base):
    base.enrol("7", OWNER.sign(0))
    with base.changing() as changes:
        first, second = (
            records.key_of(changes.db, "7"),
            changes.add_person("7", "As another device knew them"),
        )
        aliases.link(changes.db, first, second)
        projection.replay(changes.db, first)
    export_person(base, "7")
    entries = exported(base, "7")[0]["entries"]
    assert {entry["subject"] for entry in entries} == {first, second}
    assert (entries[-1]["kind"], entries[-1]["by"]) == ("person.exported", "admin1")


def test_an_id_that_is_only_on_a_list_can_be_exported_until_it_is_erased(base):
    with base.changing() as changes:
        changes.record(log.new_key(), Undeclared("hall.seated", personal={"person_id": "7", "seat": "A1"}))
    record, _ = exported(base, "7")
    assert (record["enrolled"], record["entries"][0]["fields"]["seat"]) == ([], "A1")
    base.erase("7")
    with pytest.raises(UnknownPersonError):
        export_person(base, "7")
