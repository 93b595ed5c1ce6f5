"""The branch counter: `counter` and its commands."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import counted, echo_json, json_option, named, show_progress
from sigedge.cli.prompts import export_passphrase, fleet_or_local_option, passphrase
from sigedge.cli.review import learn_and_tell
from sigedge.cli.sync import warn_of_older_devices
from sigedge.errors import NoSignatureError
from sigedge.text import written_amount

if TYPE_CHECKING:
    from sigedge.counter.accounts import BankAccount
    from sigedge.counter.mandates import Term
    from sigedge.counter.slips import SlipView

_UNCHECKED_PATH = click.Path(path_type=Path, readable=False)
layout_option = click.option(
    "--layout", metavar="NAME", help="The form that is signed: see 'sigedge layout'."
)
decimal_option = click.option(
    "--decimal",
    type=click.Choice(["point", "comma"]),
    help="The file's decimal mark, to read an amount such as 1.234.",
)


@click.group()
def counter() -> None:
    """Check slips and cheques against accounts' mandates."""


@counter.command()
@click.argument("words", metavar="[NUMBER, ID or NAME]", default="")
@json_option
def accounts(words: str, as_json: bool) -> None:
    """Show accounts and their mandates: all, those whose number begins so, or a signatory's."""
    from sigedge.counter import service

    with open_base() as base:
        found = service.find_accounts(base, words)
    for account in found:
        if as_json:
            terms = [_term_fields(account, term) for term in account.mandate.terms]
            echo_json(account=account.number, terms=terms, warnings=list(account.warnings()))
        else:
            _echo_account(account)
    if not found and not as_json:
        click.echo("No account was found: see 'sigedge counter import'.", err=True)


@counter.command()
@click.argument("account")
@click.argument("person_id", metavar="ID")
@click.option("--lift", is_flag=True, help="Let them sign again.")
def suspend(account: str, person_id: str, lift: bool) -> None:
    """Stop a signatory counting on one account."""
    from sigedge.counter import service

    with open_base() as base:
        _echo_account(service.suspend_signatory(base, at_the_terminal(), account, person_id, not lift))


@counter.command()
@click.argument("account")
def close(account: str) -> None:
    """Pass no more slips on an account, until it is given a mandate again."""
    from sigedge.counter import service

    with open_base() as base:
        _echo_account(service.close_account(base, at_the_terminal(), account))


@counter.command()
@click.argument("amount", required=False)
@click.option(
    "--doubts", type=click.Choice(["supervisor", "clerk"]), help="Who may pass a doubtful signature above it."
)
@fleet_or_local_option
def approval(amount: str | None, doubts: str | None, fleet: bool | None) -> None:
    """Show or set the amount above which a second member of staff approves."""
    from sigedge.counter import service

    with open_base() as base:
        if amount is not None or doubts or fleet is not None:
            service.set_approval_limit(base, at_the_terminal(), amount, doubts, for_fleet=fleet)
        if fleet:
            warn_of_older_devices(base)
        limit = service.approval_limit(base)
    click.echo(f"A second member of staff approves above {written_amount(limit.amount)}")
    click.echo(f"Above it, a signature that is not a very close match needs a {limit.doubts}")


@counter.command()
@click.argument("account")
@click.argument("amount")
@click.argument("reference")
@click.argument("image", required=False)
@click.option("--unsigned", is_flag=True, help="In place of IMAGE, for a customer who cannot sign.")
@layout_option
@json_option
def check(
    account: str,
    amount: str,
    reference: str,
    image: str | None,
    unsigned: bool,
    layout: str | None,
    as_json: bool,
) -> None:
    """Check a slip against the account's mandate, and put it on the record.

    Give - as the ACCOUNT or the REFERENCE to have it read from the paper.
    """
    from sigedge.counter import service
    from sigedge.counter.figures import SlipFigures

    if unsigned == (image is not None):
        raise click.UsageError("Give either IMAGE or --unsigned.")
    account, reference = ("" if each == "-" else each for each in (account, reference))
    with open_base() as base:
        if image is None:
            figures = SlipFigures.of(account, amount, reference)
        else:
            figures = service.figures_on(base, image, account, amount, reference)
        try:
            if image is None:
                _echo_slip(service.enter_unsigned(base, at_the_terminal(), figures), as_json)
            else:
                _echo_slip(service.check_slip(base, at_the_terminal(), figures, image, layout), as_json)
        except NoSignatureError as advice:
            if as_json:
                echo_json(
                    account=figures.account, reference=figures.reference, state="retry", summary=str(advice)
                )
            else:
                click.echo(f"Try again. {advice}")


@counter.command()
@click.argument("account")
@click.argument("reference")
@json_option
def show(account: str, reference: str, as_json: bool) -> None:
    """Say where a slip stands now."""
    from sigedge.counter import service

    with open_base() as base:
        _echo_slip(service.latest_slip(base, account, reference), as_json)


@counter.command()
@click.argument("account")
@click.argument("reference")
@click.argument("person_id", metavar="ID")
@click.argument("means")
def vouch(account: str, reference: str, person_id: str, means: str) -> None:
    """Count a signatory whom staff have checked by other means."""
    from sigedge.counter import service

    with open_base() as base:
        key = service.latest_slip(base, account, reference).slip.key
        _echo_slip(service.vouch(base, at_the_terminal(), key, person_id, means))


@counter.command("pass")
@click.argument("account")
@click.argument("reference")
@click.option("--approver", metavar="NAME", help="A second member of staff, who is asked for their password.")
@click.option("--override", multiple=True, metavar="FLAG", help="A flag to override. Repeat it for each.")
@click.option("--reason", default="", help="Why, for an override.")
def pass_(account: str, reference: str, approver: str | None, override: tuple[str, ...], reason: str) -> None:
    """Pass a slip whose mandate is met."""
    from sigedge.counter import service
    from sigedge.counter.assessment import SlipFlag
    from sigedge.staff.service import with_approval

    if unknown := set(override) - set(SlipFlag):
        raise click.UsageError(f"{min(unknown)!r} is not a flag: they are {', '.join(SlipFlag)}.")
    with open_base() as base:
        by, view = at_the_terminal(), service.latest_slip(base, account, reference)
        if approver:
            password = passphrase(f"Password of {approver}")
            by = with_approval(base, by, approver, password)
        flags = list(map(SlipFlag, override))
        _echo_slip(service.pass_slip(base, by, view.slip.key, flags, reason, view.shown))


@counter.command()
@click.argument("account")
@click.argument("reference")
@click.argument("reason")
def refuse(account: str, reference: str, reason: str) -> None:
    """Refuse a slip."""
    from sigedge.counter import service

    with open_base() as base:
        key = service.latest_slip(base, account, reference).slip.key
        _echo_slip(service.refuse_slip(base, at_the_terminal(), key, reason))


@counter.command()
@click.argument("account")
@click.argument("reference")
@click.option("--account", "right_account", metavar="NUMBER", help="The right account.")
@click.option("--amount", metavar="AMOUNT", help="The right amount.")
@click.option("--reference", "right_reference", metavar="TEXT", help="The right reference.")
@json_option
def correct(
    account: str,
    reference: str,
    right_account: str | None,
    amount: str | None,
    right_reference: str | None,
    as_json: bool,
) -> None:
    """Correct an undecided slip's figures, without capturing it again."""
    from sigedge.counter import service
    from sigedge.counter.figures import SlipFigures

    with open_base() as base:
        slip = service.latest_slip(base, account, reference).slip
        right = (
            right_account or account,
            amount or written_amount(slip.amount),
            right_reference or slip.reference,
        )
        _echo_slip(service.correct_slip(base, at_the_terminal(), slip.key, SlipFigures.of(*right)), as_json)


@counter.command()
@click.argument("account")
@click.argument("reference")
@click.argument("number", type=int)
def swap(account: str, reference: str, number: int) -> None:
    """Mend a stack in which this slip changed places with the one at NUMBER."""
    from sigedge.counter import service

    with open_base() as base:
        key = service.latest_slip(base, account, reference).slip.key
        _echo_slip(service.swap_slips(base, at_the_terminal(), key, number))


@counter.command()
@click.argument("account")
@click.argument("reference")
@click.argument("reason")
@click.option("--amount", metavar="AMOUNT", help="Which pass, where the reference was passed for several.")
@json_option
def void(account: str, reference: str, reason: str, amount: str | None, as_json: bool) -> None:
    """Take back a pass."""
    from sigedge.counter import service

    with open_base() as base:
        key = service.passed_slip(base, account, reference, amount).slip.key
        _echo_slip(service.void_slip(base, at_the_terminal(), key, reason), as_json)


@counter.command()
@click.argument("listing", metavar="LIST", type=_UNCHECKED_PATH)
@click.argument("scans", metavar="SCAN...", nargs=-1, required=True, type=_UNCHECKED_PATH)
@layout_option
@decimal_option
@click.option("--backs", is_flag=True, help="Both sides were scanned: pass over every second page.")
@click.option(
    "--without",
    type=int,
    multiple=True,
    metavar="PAGE",
    help="Leave out this page of the scans. Repeat it for each.",
)
@click.option("--pass", "passing", is_flag=True, help="Pass each slip that is met and needs no approval.")
@json_option
def batch(
    listing: Path,
    scans: tuple[Path, ...],
    layout: str | None,
    decimal: str | None,
    backs: bool,
    without: tuple[int, ...],
    passing: bool,
    as_json: bool,
) -> None:
    """Check a scanner's stack.

    LIST is a CSV or xlsx file with an Account, an Amount and a Reference for each slip, in the order of the
    stack. Each SCAN is a file of one or more pages, or a folder of them. Nothing is recorded unless there
    are as many pages as rows.
    """
    from sigedge.counter import service
    from sigedge.counter.figures import DecimalMark

    stack = service.begin_stack(listing, DecimalMark(decimal) if decimal else None, layout, backs)
    with open_base() as base:
        service.check_stack(
            base, at_the_terminal(), stack, [(str(each), each) for each in scans], show_progress, without
        )
        if passing:
            service.pass_stack(base, at_the_terminal(), stack.key)
            learn_and_tell(base)
        checked = service.checked_stack(base, stack.key)
    for view in checked.slips:
        _echo_slip(view, as_json)
    if not as_json:
        click.echo(f"{counted(len(checked.slips), 'slip')}, {counted(len(checked.exceptions), 'exception')}")


@counter.command()
@click.argument("files", metavar="[FILE.pdf] [FILE.xlsx] [FILE.csv]", nargs=-1, type=_UNCHECKED_PATH)
@click.option("--day", metavar="DATE", help="Another day than today.")
@click.option("--from", "first", metavar="DATE", help="The first of several days.")
@click.option("--to", "last", metavar="DATE", help="The last of them, if not today.")
@json_option
def report(
    files: tuple[Path, ...], day: str | None, first: str | None, last: str | None, as_json: bool
) -> None:
    """Show the end-of-day report, or write it to files."""
    from sigedge.counter import service, wording
    from sigedge.counter.report import FORMATS
    from sigedge.exports import ToFile

    if any(file.suffix.lower()[1:] not in FORMATS for file in files):
        raise click.UsageError("A report's name ends in .pdf, .xlsx or .csv.")
    if (day and (first or last)) or (last and not first):
        raise click.UsageError("Give either --day, or --from with any --to.")
    with open_base() as base:
        chosen = service.chosen_period(base, first, last or day)
        for file in files:
            to = ToFile(file, export_passphrase)
            written = service.export_report(base, at_the_terminal(), chosen, file.suffix.lower()[1:], to)
            click.echo(f"Wrote {click.format_filename(written.path)}", err=as_json)
        for view in service.period_slips(base, chosen) if as_json or not files else []:
            if as_json or view.is_exception:
                _echo_slip(view, as_json)
        if not as_json:
            click.echo(f"End of day, {wording.days(chosen)}")
            for state, total in service.period_totals(base, chosen).items():
                click.echo(f"  {wording.STATES[state]}: {total.slips:,} for {written_amount(total.amount)}")


def _echo_slip(view: "SlipView", as_json: bool = False) -> None:
    from sigedge.counter import wording

    slip, assessment, summary = view.slip, view.assessment, wording.summary(view)
    if as_json:
        signatories = [
            {
                "person_id": each.person_id,
                "signed": each.signed.name.lower(),
                "band": view.band_of(each.person_id),
                "bar": each.ineligibility,
                "counts": each.counts,
            }
            for each in assessment.count.lines
        ]
        amount = wording.plain_amount(slip.amount)
        typed = {"account": slip.account, "amount": amount, "reference": slip.reference}
        met = None if view.state == "undecided" else assessment.is_met
        found = {"rule": assessment.rule, "met": met, "signatories": signatories}
        echo_json(
            **typed,
            state=view.state,
            summary=summary,
            **found,
            flags=assessment.flags,
            problem=slip.problem,
            overrides=[each._asdict() for each in wording.overrides(view)],
        )
        return
    what = f"{slip.reference} on {slip.account or 'no account'} for {written_amount(slip.amount)}"
    click.echo(f"{what}: {wording.STATES[view.state]}. {summary}")
    rule = [f"Rule: {assessment.rule} ({assessment.scope})"] if assessment.rule else []
    for line in (*rule, *wording.signatures(view), *wording.overrides(view), *wording.remarks(view)):
        click.echo(f"  {line}")


def _echo_account(account: "BankAccount") -> None:
    click.echo(account.number if account.mandate.terms else f"{account.number}: closed")
    for term in account.mandate.terms:
        click.echo(f"  {term.scope}: {term.spelt_rule}")
        for each in term.signatories:
            facts = [str(each.period) * (each.period != term.period), account.ineligibility(each)]
            who = named(each.person_id or "Somebody", account.name_of(each.person_id))
            click.echo(f"    {', '.join(filter(None, [who, *facts]))}")
    for warning in account.warnings():
        click.echo(f"  Warning: {warning}")


def _term_fields(account: "BankAccount", term: "Term") -> dict[str, object]:
    signatories = [
        {"person_id": each.person_id, "period": str(each.period), "bar": account.ineligibility(each)}
        for each in term.signatories
    ]
    rule = {"rule": term.spelt_rule, "needed": term.needed}
    return {"band": str(term.band), "period": str(term.period), **rule, "signatories": signatories}
