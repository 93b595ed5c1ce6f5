"""A day's work at the counter: `counter batch`, `report` and `approval`."""

from pathlib import Path

import click

from sigedge.cli.counter_accounts import decimal_option
from sigedge.cli.counter_output import tell
from sigedge.cli.counter_slips import layout_option
from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import counted, json_option, show_progress

_UNCHECKED_PATH = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("listing", metavar="LIST", type=_UNCHECKED_PATH)
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True, type=_UNCHECKED_PATH)
@layout_option
@decimal_option
@click.option("--backs", is_flag=True, help="Both sides were scanned: pass over every second page.")
@click.option("--pass", "passing", is_flag=True, help="Pass each slip that is met and needs no approval.")
@json_option
def batch(
    listing: Path,
    scans: tuple[Path, ...],
    layout: str | None,
    decimal: str | None,
    backs: bool,
    passing: bool,
    as_json: bool,
) -> None:
    """Check a scanner's stack.

    LIST is a CSV or xlsx file with an Account, an Amount and a Reference for each slip, in the order of the
    stack. Each SCAN is a file of one or more pages, or a folder of them. Nothing is recorded unless there
    are as many pages as rows.
    """
    from sigedge.counter.amounts import DecimalMark
    from sigedge.counter.batch import Batch, files_of
    from sigedge.counter.batch_list import read_list
    from sigedge.counter.ledger import Ledger
    from sigedge.counter.teller import Teller

    stack = Batch(read_list(listing, DecimalMark(decimal) if decimal else None), layout, has_backs=backs)
    with open_base() as base:
        stack.add_scans(base, [(str(file), file) for scan in scans for file in files_of(scan)], show_progress)
        keys = stack.record(base, at_the_terminal(), show_progress)
        if passing:
            Teller(base, at_the_terminal()).pass_clear(keys)
        slips = Ledger(base).in_batch(stack.key)
    for standing in slips:
        tell(standing, as_json)
    if not as_json:
        exceptions = sum(each.state not in ("clear", "passed") for each in slips)
        click.echo(f"{counted(len(slips), 'slip')}, {counted(exceptions, 'exception')}")


@click.command()
@click.argument("files", metavar="[FILE.pdf] [FILE.xlsx]", nargs=-1, type=_UNCHECKED_PATH)
@click.option("--day", metavar="DATE", help="Another day than today.")
@json_option
def report(files: tuple[Path, ...], day: str | None, as_json: bool) -> None:
    """Show the end-of-day report, or write it to files."""
    from sigedge.counter.calendar import today
    from sigedge.counter.day import Day, is_exception
    from sigedge.counter.report import as_pdf, as_spreadsheet, labelled_totals
    from sigedge.files import write
    from sigedge.spreadsheets.dates import read_date
    from sigedge.text import written_amount

    makers = {".pdf": as_pdf, ".xlsx": as_spreadsheet}
    if any(file.suffix.lower() not in makers for file in files):
        raise click.UsageError("A report's name ends in .pdf or .xlsx.")
    with open_base() as base:
        with base.reading() as db:
            chosen = Day(base, read_date(day) if day else today(db))
        for file in files:
            write(file, makers[file.suffix.lower()](chosen))
        for standing in chosen.slips() if as_json or not files else []:
            if as_json or is_exception(standing):
                tell(standing, as_json)
        if not as_json:
            click.echo(f"End of day, {chosen.date}")
            for label, total in labelled_totals(chosen).items():
                click.echo(f"  {label}: {total.slips:,} for {written_amount(total.amount)}")


@click.command()
@click.argument("amount", required=False)
def approval(amount: str | None) -> None:
    """Show or set the amount above which a second member of staff approves."""
    from sigedge.counter.amounts import parse_amount
    from sigedge.counter.approval import approval_above, set_approval_above
    from sigedge.text import written_amount

    with open_base() as base:
        if amount is not None:
            set_approval_above(base, parse_amount(amount), at_the_terminal())
        with base.reading() as db:
            click.echo(f"A second member of staff approves above {written_amount(approval_above(db))}")
