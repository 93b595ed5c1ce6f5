"""Commands, each in a process of its own."""

import shutil
import time
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import cv2

import sigedge
from benchmarks.latency.timing import Plan, Timing, timed, timed_command
from sigedge.store import identity
from sigedge.synthetic import Writer
from sigedge_web.demo.paper import photograph
from support.processes import Site, intake

# In an order in which each can follow the one before. SITTING stands for the key of the one that is imported.
COMMANDS = """
    --help
    enrol 0042 0.png 1.png 2.png --name Synthetic
    identify thumbnail.png
    identify 50mp.jpg
    verify 0042 thumbnail.png
    verify 0042 50mp.jpg
    explain 0042 slip.png --out why.png
    enrol 0042 50mp.jpg
    import ten.zip
    people
    people synthetic
    people --only held
    specimens 0042
    rename 0042 Renamed
    note 0042 Noted
    consent 0042 in_person
    suspend 0042 --lift
    export 0042 0042.zip --unencrypted
    sheets print sheets.pdf 0042
    layout list
    settings
    renewal
    clock
    staff add supervisor1 --role supervisor
    staff list
    exam import candidates.csv
    exam list
    exam readiness SITTING
    exam sheets SITTING attendance.pdf
    exam door SITTING
    exam check-in slip.png
    exam register SITTING
    exam correct SITTING 0042 absent --reason Left
    exam close SITTING register
    counter import mandates.csv
    counter accounts 7
    counter check 7 10 R1 cheque.png
    counter show 7 R1
    counter refuse 7 R1 Withdrawn
    counter report day.pdf day.xlsx
    audit --person 0042
    fleet status
    erase 0042 --yes
    doctor
""".strip().splitlines()
_LISTED = 700  # candidates, and accounts
_A_DAY = 100  # people


def every_command(plan: Plan, site: Site) -> Iterator[Timing]:
    plan.copy_crowd(site)
    write_pictures(site.folder)
    (site.folder / "ten.zip").write_bytes(intake(range(10, 20), specimens=3))
    ids = ["0042", *(person["person_id"] for person in site.run_json("people")[:_LISTED])]
    seats = (f"{each},{seat},Paper,Hall,{date.today()},09:00" for seat, each in enumerate(ids, 1))
    site.table("candidates.csv", "ID,Seat,Paper,Room,Date,Time", seats)
    site.table(
        "mandates.csv", "Account,Signatory,Rule", (f"{n},{each},any one" for n, each in enumerate(ids, 7))
    )
    for line in map(str.strip, COMMANDS):
        sitting = site.run_json("exam", "list")[0]["sitting"] if "SITTING" in line else ""
        yield timed_command(f"`{line}`", site, *line.replace("SITTING", sitting).split())


def fleet(plan: Plan, admin: Site) -> Iterator[Timing]:
    """The second device starts as a copy: measuring a crowd again would take as long as enrolling it."""
    plan.copy_crowd(admin)
    other, stick, signers = Site(admin.folder, "other"), admin.stick, plan.signers[:_A_DAY]
    admin.run("fleet", "create")
    with sigedge.CaseBase(shutil.copytree(admin.home, other.home)) as base, base.changing() as changes:
        identity.give_up(changes.db)
        changes.db.execute("UPDATE fleet SET authority = NULL")
    other.run("fleet", "join", stick)
    yield timed_command("Write everything to a stick", admin, "fleet", "approve", stick, "--yes")
    for site in other, admin:
        site.run("sync", stick, "--yes")
    for signer in signers:
        admin.run("enrol", signer.person_id, *signer.genuine[:3])
    yield timed_command(f"Write a day's {len(signers)} real people", admin, "sync", stick, "--yes")
    for work in "Take them in", "Sync with nothing new":
        yield timed_command(work, other, "sync", stick, "--yes")
    shutil.rmtree(other.home)
    yield timed_command("Back up", admin, "backup", stick / "backup")
    shutil.rmtree(admin.home)
    yield timed_command("Restore", other, "restore", stick / "backup")


def first_intake(plan: Plan, admin: Site) -> Iterator[Timing]:
    """The new device measures every picture, whether or not it has met the same one before."""
    plan.copy_crowd(admin)
    new, stick = Site(admin.folder, "new"), admin.stick
    admin.run("fleet", "create")
    new.run("fleet", "join", stick)
    yield timed_command("Write everything to a stick", admin, "fleet", "approve", stick, "--yes")
    yield timed_command("A new device's first intake", new, "sync", stick, "--yes")
    if (taken := len(new.run_json("people"))) != plan.people:
        raise SystemExit(f"the new device has {taken} people")


def audit(plan: Plan, site: Site) -> Iterator[Timing]:
    plan.copy_long_trail(site)
    first = date.today() - timedelta(days=400)
    days = "--since", first, "--until", first + timedelta(days=71)
    yield timed_command(
        "A spreadsheet of a tenth of the trail", site, "audit", *days, "--export", "trail.xlsx"
    )
    yield timed_command("The doctor: the database", site, "doctor", "--only", "database")
    for when in "for the first time", "again":
        yield timed_command(f"The doctor: the audit trail, {when}", site, "doctor", "--only", "audit")
    with sigedge.CaseBase(site.home) as base:
        for person_id, topic in ("0000101", "database"), ("0000102", "audit"):
            doctor = site.start("doctor", "--only", topic)
            time.sleep(3)
            yield timed(f"An erasure during the check of the {topic}", [partial(base.erase, person_id)])
            doctor.kill()


def write_pictures(folder: Path) -> None:
    for number, name in enumerate(["0.png", "1.png", "2.png", "slip.png", "cheque.png"]):
        cv2.imwrite(str(folder / name), photograph(Writer(2).sign(number), number))
    signature = Writer(2).sign(8)
    scale = 160 / signature.shape[1]
    thumbnail = cv2.resize(signature, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(folder / "thumbnail.png"), thumbnail)
    cv2.imwrite(str(folder / "50mp.jpg"), cv2.resize(photograph(Writer(2).sign(9)), (8160, 6120)))
