"""Enrol people, find them, look after their records and specimens, and export or erase them."""

from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.checks import images_argument
from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.lists import column_option, encoding_option, roster_in
from sigedge.cli.output import counted, echo_json, json_option, named, show_progress, warn
from sigedge.cli.prompts import can_ask, export_passphrase, is_the_signature, yes_option
from sigedge.errors import NoSignatureError, UnreadableImageError
from sigedge.people.consent import Means
from sigedge.people.wording import OtherName, PeopleFilter
from sigedge.results import DETAILS, Grade, Grading, Status

if TYPE_CHECKING:
    from sigedge.people.erasure import Footprint
    from sigedge.people.profiles import Profile

_MEANS = click.Choice(Means, case_sensitive=False)
id_argument = click.argument("person_id", metavar="ID")
consent_option = click.option("--consent", type=_MEANS, help="Record that they agreed, and how.")
other_name_option = click.option(
    "--other-name",
    type=click.Choice(OtherName, case_sensitive=False),
    default=OtherName.REFUSE.value,
    help="Where the ID has another name: refuse (the default), or add to them and keep or replace that name.",
)


@click.command()
@id_argument
@images_argument
@click.option("--name", help="The person's name, shown with results.")
@click.option("--layout", metavar="NAME", help="The images are cards of this layout.")
@click.option("--holder", type=click.IntRange(1), metavar="N", help="On a joint card, whose areas to take.")
@consent_option
@other_name_option
def enrol(
    person_id: str,
    images: tuple[str, ...],
    name: str | None,
    layout: str | None,
    holder: int | None,
    consent: Means | None,
    other_name: OtherName,
) -> None:
    """Add a person, or more specimens of one.

    Give - as the ID to have it read from a barcode, a QR code or print.
    """
    from sigedge.people import service
    from sigedge.people.enrolment import OtherNameError

    if holder and layout is None:
        raise click.UsageError("--holder is for a joint card: give --layout too.")
    with open_base() as base:
        try:
            signed, left_out = service.signed_on_cards(base, layout, images, holder)
            if person_id == "-":
                person_id = service.id_to_enrol(base, images, layout, holder or 1)
            done = service.enrol(
                base,
                at_the_terminal(),
                person_id,
                signed,
                name,
                consent=consent,
                other_name=other_name,
                even_if_erased=True,
                ask=is_the_signature if can_ask() else None,
            )
        except (UnreadableImageError, NoSignatureError) as error:
            preface = "no image is usable; " if len(images) > 1 else ""
            raise click.ClickException(f"{preface}{click.format_filename(images[0])}: {error}") from error
        except OtherNameError as error:
            raise click.ClickException(f"{error} If it is the same person, see --other-name.") from error
        person = service.find(base, done.person_id).person
    for warning in left_out + done.enrolment.warnings:
        warn(warning)
    if done.was_erased:
        warn("These same pictures were erased with this ID before, and are now enrolled again.")
    added = counted(done.enrolment.added, "specimen")
    click.echo(f"{named(person.person_id, person.name)}: {added} added, {person.specimens} in all")
    if done.grading and done.grading.grade != Grade.GOOD:
        click.echo(f"{done.grading.words}. {done.grading.grade.meaning}")
    if done.enrolment.rejected or left_out:
        raise SystemExit(1)


@click.command()
@click.argument("words", nargs=-1)
@click.option("--only", type=click.Choice(PeopleFilter, case_sensitive=False), help="List only such people.")
@json_option
def people(words: tuple[str, ...], only: PeopleFilter | None, as_json: bool) -> None:
    """List everybody, or those whose ID or name holds each of the WORDS."""
    from sigedge.people import service

    with open_base() as base:
        found = service.search(base, " ".join(words), only)
    for each in found:
        if as_json:
            renewal_at = each.renewal_at and each.renewal_at.isoformat()
            echo_json(
                **asdict(each.person),
                consent=each.consent and each.consent.means,
                renewal_at=renewal_at,
                **grade_fields(each.grading),
            )
        else:
            click.echo(_described(each))
    if not found and not as_json:
        nobody = "Nobody is enrolled yet: see 'sigedge enrol' and 'sigedge import'."
        click.echo("Nobody was found." if words or only else nobody, err=True)


def _detail_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, detail in reversed(DETAILS.items()):
        option = name.replace("_", "-")
        flags = f"--{option}" if detail.longest else f"--{option}/--no-{option}"
        command = click.option(flags, default=None, help=f"{detail.label}. {detail.hint}")(command)
    return command


@click.command()
@id_argument
@_detail_options
def edit(person_id: str, **details: str | bool | None) -> None:
    """Change a person's details. Empty text removes one."""
    _edit(person_id, **details)


@click.command("correct-id")
@id_argument
@click.argument("new_id")
def correct_id(person_id: str, new_id: str) -> None:
    """Correct a mistyped ID. Their specimens and checks go with them."""
    from sigedge.people import service

    with open_base() as base:
        key = service.find(base, person_id).key
        for warning in service.correct_id(base, at_the_terminal(), key, new_id):
            warn(warning)
        click.echo(_described(service.profile(base, key)))


@click.command()
@id_argument
@click.argument("name")
def rename(person_id: str, name: str) -> None:
    """Correct a person's name."""
    _edit(person_id, name=name)


@click.command()
@id_argument
@click.argument("text", required=False)
@click.option("--clear", is_flag=True, help="Remove the note.")
@click.option(
    "--always-review/--no-always-review",
    default=None,
    help="Turn this person's no_match into review, as after an injury.",
)
def note(person_id: str, text: str | None, clear: bool, always_review: bool | None) -> None:
    """Show or set the note that comes with a person's results."""
    if clear and text is not None:
        raise click.UsageError("Give TEXT or --clear, not both.")
    _edit(person_id, note="" if clear else text, always_review=always_review)


@click.command()
@id_argument
@click.option("--lift", is_flag=True, help="End the suspension.")
def suspend(person_id: str, lift: bool) -> None:
    """Send a person's signature to review, however well it agrees."""
    from sigedge.people import service

    with open_base() as base:
        key = service.find(base, person_id).key
        click.echo(_described(service.suspend(base, at_the_terminal(), key, not lift)))


@click.command()
@id_argument
@click.argument("means", type=_MEANS)
def consent(person_id: str, means: Means) -> None:
    """Record that a person agreed to have their signature kept."""
    from sigedge.people import service

    with open_base() as base:
        found = service.find(base, person_id)
        service.take_consent(base, at_the_terminal(), found.key, means)
    click.echo(f"{named(found.person.person_id, found.person.name)}: consent recorded")


@click.command()
@click.argument("years", type=int, required=False)
def renewal(years: int | None) -> None:
    """Show or set how many years old specimens may be before renewal is due."""
    from sigedge.people import service

    with open_base() as base:
        if years is not None:
            service.set_renewal_years(base, at_the_terminal(), years)
        click.echo(counted(service.renewal_years(base), "year"))


@click.command()
@id_argument
@click.option("--confirm", type=int, metavar="N", help="Vouch for specimen N, which is held or retired.")
@click.option("--retire", type=int, metavar="N", help="Stop comparing with specimen N.")
@click.option("--undo", is_flag=True, help="Undo the latest adding of specimens to this person.")
@json_option
def specimens(person_id: str, confirm: int | None, retire: int | None, undo: bool, as_json: bool) -> None:
    """List a person's specimens, confirm or retire one, or undo an addition."""
    from sigedge.people import service

    if (confirm is not None) + (retire is not None) + undo > 1:
        raise click.UsageError("Give only one of --confirm, --retire and --undo.")
    with open_base() as base:
        key = service.find(base, person_id).key
        if undo:
            service.undo_addition(base, at_the_terminal(), key)
        elif (number := retire if confirm is None else confirm) is not None:
            listed = service.specimen_history(base, key).specimens
            if not 1 <= number <= len(listed):
                raise click.ClickException(
                    f"this person's specimens are numbered 1 to {len(listed)}, not {number}"
                )
            status = Status.RETIRED if confirm is None else Status.ACTIVE
            service.set_status(base, at_the_terminal(), key, listed[number - 1].key, status)
        listed = service.specimen_history(base, key).specimens
    for number, specimen in enumerate(listed, start=1):
        if as_json:
            added_at = specimen.added_at.isoformat()
            echo_json(
                number=number,
                key=specimen.key,
                status=specimen.status,
                added_at=added_at,
                origin=specimen.origin,
                signed_on=specimen.signed_on and str(specimen.signed_on),
            )
        else:
            start = f"{number:3}  {specimen.status:7}  {specimen.added_at.astimezone():%F %R %Z}"
            signed = f", signed on {specimen.signed_on}" if specimen.signed_on else ""
            click.echo(f"{start}  {specimen.origin.replace('_', ' ')}{signed}")


@click.command()
@id_argument
@click.argument("image", type=click.Path(path_type=Path, readable=False))
@click.option("--vouched", is_flag=True, help="Staff made sure who the signer was.")
@click.option("--signed-on", type=click.DateTime(["%Y-%m-%d"]), help="The day, if it is not today.")
@json_option
def retain(person_id: str, image: Path, vouched: bool, signed_on: datetime | None, as_json: bool) -> None:
    """Offer a signature to a person's case, which decides whether to learn it."""
    from sigedge.people import service

    with open_base() as base:
        done = service.retain(base, at_the_terminal(), person_id, image, vouched, signed_on)
    if as_json:
        echo_json(kept=done.kept, reason=done.reason, reason_code=done.reason_code, specimen=done.specimen)
    else:
        click.echo(done.reason if done else f"Not kept. {done.reason}")


@click.command()
@id_argument
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--unencrypted", is_flag=True, help="Write a plain zip, on the case base's own disk.")
def export(person_id: str, file: Path, unencrypted: bool) -> None:
    """Write all that is held on one person, as a zip encrypted with age."""
    from sigedge.exports import ToFile
    from sigedge.people import service

    def refuse() -> str:
        raise click.ClickException(f"{file} is not on this machine's own disk, so it must be encrypted")

    to = ToFile(file, refuse if unencrypted else export_passphrase, encrypt=not unencrypted, overwrite=False)
    with open_base() as base:
        written = service.export_person(base, at_the_terminal(), person_id, to)
    click.echo(f"{click.format_filename(written.path)}: all that is held on {person_id}")


@click.command()
@click.argument("person_ids", metavar="[ID]...", nargs=-1)
@click.option("--list", "roster", type=Path, metavar="FILE", help="A spreadsheet of the IDs to erase.")
@column_option
@encoding_option
@click.option(
    "--unseen-for", "days", type=int, metavar="DAYS", help="Everybody who has not been seen for so long."
)
@click.option("--dry-run", is_flag=True, help="Only say who would be erased.")
@yes_option
def erase(
    person_ids: tuple[str, ...],
    roster: Path | None,
    column: dict[str, str],
    encoding: str | None,
    days: int | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Erase people, their specimens and their places on lists, for good."""
    from sigedge.people import service

    if bool(person_ids) + (roster is not None) + (days is not None) != 1:
        raise click.UsageError("Give an ID or several, or --list, or --unseen-for.")
    with open_base() as base:
        if len(person_ids) == 1 and not dry_run:
            held = service.footprint(base, person_ids[0])
            if not yes:
                click.confirm(f"Erase {_what(held)}? This cannot be undone.", abort=True, err=True)
            held = service.erase(base, at_the_terminal(), held.person_id, None if yes else held.shown)
            return click.echo(f"Erased {_what(held)}")
        if days is None:
            names = roster_in(base, roster, column, encoding).names if roster else dict.fromkeys(person_ids)
            plan = service.plan_erasing_listed(base, names)
        else:
            plan = service.plan_erasing_unseen(base, days)
        for person_id, why in plan.left_out.items():
            warn(f"{person_id} is left out: {why}")
        for held in plan.footprints:
            click.echo(
                _what(held) + (f", last seen {held.last_seen.astimezone():%F}" if held.last_seen else "")
            )
        these = counted(len(plan.by_id), "person", "people")
        if plan.by_id and not dry_run:
            if not yes:
                click.confirm(f"Erase {these}? This cannot be undone.", abort=True, err=True)
            service.erase_many(base, at_the_terminal(), list(plan.by_id), plan.shown, show_progress)
    click.echo(f"{'Would erase' if dry_run else 'Erased'} {these}")
    if plan.left_out and days is None:
        raise SystemExit(1)
    return None


def _edit(person_id: str, **details: str | bool | None) -> None:
    """None leaves a detail as it is."""
    from sigedge.people import service

    with open_base() as base:
        found = service.find(base, person_id)
        if given := {name: value for name, value in details.items() if value is not None}:
            found = service.edit(base, at_the_terminal(), found.key, given)
    click.echo(_described(found))


def _what(held: "Footprint") -> str:
    if not held.keys:
        return f"{held.person_id} from the lists that name it"
    return f"{named(held.person_id, ' / '.join(held.names))} and {counted(held.specimens, 'specimen')}"


def grade_fields(grading: Grading | None) -> dict[str, object]:
    return {"grade": grading and grading.grade, "weaknesses": grading.weaknesses if grading else ()}


def _described(found: "Profile") -> str:
    person, details = found.person, {name: text for name, text in found.editable.items() if text}
    flags = {
        f"{person.held} held": person.held,
        **{name.replace("_", " "): not DETAILS[name].longest for name in details},
        "suspended": person.suspended,
        "ID disputed": person.disputed,
        "renewal due": found.is_renewal_due,
    }
    facts = [counted(person.specimens, "specimen"), *(flag for flag, is_so in flags.items() if is_so)]
    texts = [
        f". {DETAILS[name].label}: {details[name]}"
        for name in details
        if name != "name" and DETAILS[name].longest
    ]
    return f"{named(person.person_id, person.name)}: {', '.join(facts)}{''.join(texts)}"
