#!/usr/bin/env python3
"""Time the counter in a large branch, in seconds of processor time. docs/counter.md gives the figures."""

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import sigedge
from sigedge.capture.client import CaptureClient
from sigedge.checks import Desk, Finding
from sigedge.counter import copies, report
from sigedge.counter.accounts import Accounts
from sigedge.counter.day import Day
from sigedge.counter.examining import Examined
from sigedge.counter.grounds import Flag
from sigedge.counter.importing import import_mandates
from sigedge.counter.mandate_file import read_mandates
from sigedge.counter.recording import record
from sigedge.counter.slips import Entry
from sigedge.counter.teller import Teller
from sigedge.importing.tables import File
from sigedge.jobs import Job, set_job
from sigedge.reasons import Reason
from sigedge.staff.accounts import Accounts as StaffAccounts
from sigedge.staff.roles import Role, Staff
from sigedge.synthetic import Writer
from sigedge_web import create_app
from sigedge_web.demo.paper import photograph

ADMIN, PASSWORD = Staff("admin1", Role.ADMIN), "only for the benchmark"
WRITER, PERSON = Writer(2), "0-0"


@contextmanager
def timed(name: str, repeats: int = 1) -> Iterator[range]:
    started = time.process_time()
    yield range(repeats)
    click.echo(f"{name} {(time.process_time() - started) / repeats:.3f}")


def mandates(accounts: int) -> File:
    """A third each have one signatory, two in two bands, and three. A row for each signatory and band."""
    bands = [["any one,,"], ["any one,,500", "all,500.01,"], ["2 of 3,,"]]
    rows = [
        f"{number:08},{number}-{place},{band},2020-01-01"
        for number in range(accounts)
        for place in range(number % 3 + 1)
        for band in bands[number % 3]
    ]
    return File("mandates.csv", "\n".join(["Account,Signatory,Rule,From amount,Up to,Start", *rows]).encode())


def signed_slips(base: sigedge.CaseBase, count: int) -> None:
    """All by one person, and passed. They are not searched for copies, which is what is to be timed."""
    for number in range(count):
        query = base.read(WRITER.sign(100 + number))
        with base.changing() as changes:
            key = record(base, Examined(Entry("00000000", Decimal(10), str(number))), ADMIN)
            finding = Finding(query.ink_at(0), sigedge.Decision.MATCH, Reason.AGREES, 1, PERSON, True)
            copies.keep_print(changes.db, Desk(base).record(finding, key).key, copies.print_of(query))
            Teller(base, ADMIN).pass_slip(key)


def time_slips(base: sigedge.CaseBase, slips: int) -> str:
    teller = Teller(base, ADMIN)
    for name, first in (("new", 10), ("copy", 100)):
        pictures = [
            photograph(WRITER.sign(first + n * (1 if name == "new" else slips // 20)), n) for n in range(20)
        ]
        with timed(f"check.{name}", len(pictures)) as repeats:
            found = [teller.check(Entry("00000000", Decimal(10), f"{name}{n}"), pictures[n]) for n in repeats]
        click.echo(f"check.{name}.flagged_of_20 {sum(Flag.COPY in each.grounds.flags for each in found)}")
    for make in (report.as_pdf, report.as_spreadsheet):
        with timed(f"report.{make.__name__}"):
            make(Day(base, found[0].slip.day))
    return found[0].slip.key


def time_pages(base: sigedge.CaseBase, accounts: int, slip: str) -> None:
    app = create_app(base, CaptureClient(base.store.home))
    app.config["WTF_CSRF_ENABLED"] = False
    client, account = app.test_client(), Accounts(base).get("00000000").version.key
    StaffAccounts(base).add(ADMIN.name, ADMIN.role, PASSWORD, ADMIN)
    client.post("/staff/sign-in", data={"name": ADMIN.name, "password": PASSWORD})
    paths = {
        "check": "slips",
        "slip": f"slips/{slip}",
        "stack": "batches",
        "day": "day",
        "accounts": "accounts",
    }
    paths |= {"last_accounts": f"accounts?page={accounts // 25}", "account": f"accounts/{account}"}
    asks = {name: partial(client.get, f"/staff/counter/{path}") for name, path in paths.items()}
    asks["search"] = partial(
        client.post, "/staff/counter/accounts", data={"words": "7-1"}, follow_redirects=True
    )
    for name, ask in asks.items():
        if (status := ask().status_code) != 200:
            raise click.ClickException(f"the page {name} answered {status}")
        with timed(f"page.{name}", 5) as repeats:
            for _ in repeats:
                ask()


@click.command(help=__doc__)
@click.option("--accounts", default=50_000, show_default=True)
@click.option("--slips", default=3000, show_default=True, help="Signed by one person, in one day.")
def main(accounts: int, slips: int) -> None:
    with TemporaryDirectory() as home, sigedge.CaseBase(Path(home)) as base:
        with base.changing() as changes:
            set_job(changes, Job.COUNTER)
        with timed("import.read"):
            file = read_mandates(mandates(accounts))
        for name in ("import.first", "import.again"):
            with timed(name):
                import_mandates(base, file, ADMIN)
        click.echo(f"import.megabytes {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}")
        base.enrol(PERSON, [WRITER.sign(number) for number in range(5)])
        signed_slips(base, slips)
        time_pages(base, accounts, time_slips(base, slips))


if __name__ == "__main__":
    main()
