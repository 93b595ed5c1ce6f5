"""Keep in step through a stick: `sync` and `disputes`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, counted, show_progress, warn
from sigedge.cli.prompts import yes_option
from sigedge.cli.review import learn_and_tell
from sigedge.sync import wording

if TYPE_CHECKING:
    from sigedge import CaseBase
    from sigedge.confirming import Shown
    from sigedge.sync.incoming import SyncReport
    from sigedge.sync.service import Dispute

stick_argument = click.argument("stick", type=click.Path(path_type=Path, readable=False))

_NOUNS = {
    "people": ("new person", "new people"),
    "again": ("further record of an ID", "further records of IDs"),
    "specimens": ("specimen", "specimens"),
    "edits": ("edit", "edits"),
    "checks": ("check", "checks"),
    "accounts": ("change to a staff account", "changes to staff accounts"),
    "settings": ("change to a setting", "changes to settings"),
    "other": ("other entry", "other entries"),
    "set_aside": ("entry of a revoked device, set aside", "entries of a revoked device, set aside"),
}


@click.command()
@stick_argument
@yes_option
def sync(stick: Path, yes: bool) -> None:
    """Take in what a stick holds, and write what this device holds."""
    from sigedge.sync import service

    by, shown = at_the_terminal(), None
    with open_base() as base:
        if approval := service.approval(base, by, stick):
            click.echo(f"A fleet has approved this device, under the code {approval.code}.")
            if not yes:
                click.confirm("Did the admin's device show that code?", abort=True, err=True)
            service.trust(base, by, approval)
        if not yes:
            preview = service.preview(base, by, stick, show_progress)
            _tell(preview, "Would take in", "Would erase")
            click.echo(f"Would write about {_entries(preview)}.")
            click.confirm("Go on?", abort=True, err=True)
            shown = preview.shown
        sync_and_tell(base, stick, shown)


def warn_of_older_devices(base: "CaseBase") -> None:
    from sigedge.sync import service

    if warning := service.policy_warning(base):
        warn(warning)


def sync_and_tell(base: "CaseBase", stick: Path, shown: "Shown | None" = None) -> None:
    from sigedge.sync import service

    try:
        receipt = service.sync(base, at_the_terminal(), stick, show_progress, shown)
    except service.UnwrittenError as error:
        _tell(error.receipt, "Took in", "Erased")
        raise
    _tell(receipt, "Took in", "Erased")
    click.echo(f"Wrote {_entries(receipt)}.")
    click.echo("It is safe to remove the stick.")
    service.measure_the_rest(base, show_progress)
    learn_and_tell(base)
    if receipt.refused or receipt.unsent:
        raise SystemExit(1)


@click.command()
@click.argument("person_id", metavar="[ID]", required=False)
@click.option("--one", is_flag=True, help="The records are of one person: merge them.")
@click.option("--main", type=int, metavar="N", help="With --one: the record whose name and hand count.")
@click.option("--two", type=(int, str), metavar="N NEW_ID", help="Record N is somebody else, with this ID.")
@click.option("--erase", is_flag=True, help="What a device holds under an erased ID is the erased person's.")
@click.option("--keep", is_flag=True, help="It is somebody else's, or is wanted after all.")
@click.option("--from", "code", metavar="CODE", help="With --erase or --keep: only that device's.")
@yes_option
def disputes(
    person_id: str | None,
    one: bool,
    main: int | None,
    two: tuple[int, str] | None,
    erase: bool,
    keep: bool,
    code: str | None,
    yes: bool,
) -> None:
    """List the IDs that two devices disagree about, or settle one."""
    from sigedge.sync import service

    decisions = sum(map(bool, (one, two, erase, keep)))
    if decisions > 1 or (decisions and person_id is None):
        raise click.UsageError("Give an ID, and one of --one, --two, --erase and --keep.")
    if (main is not None and not one) or (code and not (erase or keep)):
        raise click.UsageError("--main goes with --one, and --from with --erase or --keep.")
    by = at_the_terminal()
    with open_base() as base:
        ids = list(service.disputed_ids(base, by)) if person_id is None else [person_id]
        for each in ids:
            dispute = service.dispute(base, by, each)
            if one:
                _merge(base, dispute, main, yes)
            elif two:
                key = _numbered(dispute, two[0])
                suspended = service.settle_as_two(base, by, each, key, two[1], dispute.shown)
                click.echo(f"Record {two[0]} of {each} is now {two[1]}. Seats and mandates stay with {each}.")
                _warn_of_suspensions(suspended)
            elif erase or keep:
                _list(dispute)
                if not yes and dispute.erased_id_uses:
                    whose = f"what {code} holds" if code else "all that those devices hold"
                    click.confirm(f"{'Keep' if keep else 'Erase'} {whose} under it?", abort=True, err=True)
                service.settle_erased_id(base, by, each, keep=keep, code=code, shown=dispute.shown)
                click.echo("Kept." if keep else "Erased.")
            else:
                _list(dispute)
    if not ids:
        click.echo("No ID is disputed.", err=True)
    elif not decisions:
        click.echo(
            "Compare them under Fleet in the kiosk. Or give an ID with --one or --two or, "
            "if it was erased, with --erase or --keep.",
            err=True,
        )


def _list(dispute: "Dispute") -> None:
    for number, record in enumerate(dispute.records, start=1):
        name, specimens = record.name or "(no name)", counted(len(record.specimens), "specimen")
        click.echo(f"{dispute.person_id}  {number}: {name}, {specimens}, enrolled on {record.enrolled_on}")
    for use in dispute.erased_id_uses:
        click.echo(f"{dispute.person_id}  {' '.join(wording.erased_id_use(use))}")
    if dispute.hands_differ:
        warn(f"the records of {dispute.person_id} look like different hands")


def _merge(base: "CaseBase", dispute: "Dispute", main: int | None, yes: bool) -> None:
    """It asks only where something would be dropped or held."""
    from sigedge.sync import service

    if dispute.takes_a_choice:
        _list(dispute)
        if main is None and (yes or not sys.stdin.isatty()):
            raise click.ClickException("the records differ in their name, note or handwriting: add --main N")
        if main is None:
            main = click.prompt("Which record is the main one?", type=int, err=True)
    key = None if main is None else _numbered(dispute, main)
    if dispute.merges:
        click.echo(" ".join(wording.merge_plan(dispute.merges[(main or 1) - 1])))
    if dispute.takes_a_choice and not yes:
        click.confirm("Are they one person?", abort=True, err=True)
    service.settle_as_one(base, at_the_terminal(), dispute.person_id, key, dispute.shown)
    click.echo(f"{dispute.person_id} is one person.")


def _numbered(dispute: "Dispute", number: int) -> str:
    if not 1 <= number <= len(dispute.records):
        raise click.ClickException(f"the records are numbered 1 to {len(dispute.records)}, not {number}")
    return dispute.records[number - 1].key


def _tell(report: "SyncReport", took: str, erased: str) -> None:
    for refusal in wording.refusals(report):
        complain(click.format_filename(refusal))
    for cause in report.unsent:
        complain(f"{cause}. It and the later ones were not written: run 'sigedge doctor'")
    news = [
        counted(report.incoming[heading], *nouns)
        for heading, nouns in _NOUNS.items()
        if report.incoming[heading]
    ]
    click.echo(f"{took} {', '.join(news) or 'nothing new'}.")
    if report.erased:
        click.echo(f"{erased} {wording.some(sorted(report.erased))}.")
    for device in report.revoked:
        click.echo(f"The admin has revoked {device}.")
    if report.removed:
        click.echo(f"The revocation removes {wording.some(report.removed)}.")
    if report.policy:
        click.echo(f"The admin's device has set {', '.join(report.policy)}.")
    if report.has_become_admins:
        click.echo("This is now the admin's device. Back it up, and take the stick back to the former one.")
    if report.new_admins_device:
        click.echo(f"{report.new_admins_device} is now the admin's device, in place of this one.")
    if report.upgrade:
        click.echo(f"The stick holds an upgrade to {report.upgrade}: see 'sigedge appliance upgrade'.")
    if report.mended:
        click.echo(f"Mended {counted(report.mended, 'damaged picture')} from another copy.")
    if report.damaged:
        warn(
            f"this device has no good copy of a picture of {wording.some(report.damaged)}. A round of "
            "syncs mends that if any device has one. Otherwise retire the specimen, and enrol another"
        )
    if report.merged:
        click.echo(f"Joined {counted(report.merged, 'record')} enrolled twice from the same files.")
    if report.incoming["set_aside"]:
        warn("see 'sigedge audit --kind set-aside'. The admin can accept more by revoking with --last")
    if report.disputed:
        warn(f"{counted(report.disputed, 'disputed ID')} cannot match yet: see 'sigedge disputes'")
    _warn_of_suspensions(report.suspended)
    if report.waiting:
        warn(f"{counted(report.waiting, 'bundle')} cannot be used here yet: sync the others, then this again")


def _entries(report: "SyncReport") -> str:
    return f"{counted(report.outgoing, 'entry', 'entries')} for the other devices"


def _warn_of_suspensions(count: int) -> None:
    if count:
        warn(
            f"on {counted(count, 'account')}, a signatory is suspended, as their ID may be another's now: "
            "a supervisor must correct the mandate, or reinstate whoever has the ID"
        )
