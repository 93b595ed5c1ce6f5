"""Look after the people enrolled: `people`, `rename`, `note`, `suspend`, `export` and `erase`."""

from dataclasses import asdict
from pathlib import Path

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import counted, echo_json, json_option, named
from sigedge.cli.prompts import export_passphrase, yes_option
from sigedge.people.among import Among
from sigedge.results import Person
from sigedge.text import clean_id


@click.command()
@click.argument("words", nargs=-1)
@click.option("--only", type=click.Choice(Among, case_sensitive=False), help="List only such people.")
@json_option
def people(words: tuple[str, ...], only: Among | None, as_json: bool) -> None:
    """List everybody, or those whose ID or name holds each of the WORDS."""
    from sigedge.people.search import search

    with open_base() as base, base.reading() as db:
        found = search(db, " ".join(words), only)
    for each in found:
        if as_json:
            renewal_at = each.renewal_at and each.renewal_at.isoformat()
            echo_json(
                **asdict(each.person), consent=each.consent and each.consent.means, renewal_at=renewal_at
            )
        else:
            click.echo(_described(each.person, each.is_renewal_due))
    if not found and not as_json:
        nobody = "Nobody is enrolled yet: see 'sigedge enrol' and 'sigedge import'."
        click.echo("Nobody was found." if words or only else nobody, err=True)


@click.command()
@click.argument("person_id", metavar="ID")
@click.argument("name")
def rename(person_id: str, name: str) -> None:
    """Correct a person's name."""
    with open_base() as base:
        base.rename(person_id, name)
        click.echo(_described(base.person(person_id)))


@click.command()
@click.argument("person_id", metavar="ID")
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
    with open_base() as base:
        person = base.person(person_id)
        text = person.note if text is None and not clear else text
        always_review = person.always_review if always_review is None else always_review
        if (text, always_review) != (person.note, person.always_review):
            base.set_note(person_id, text, always_review=always_review)
        click.echo(_described(base.person(person_id)))


@click.command()
@click.argument("person_id", metavar="ID")
@click.option("--lift", is_flag=True, help="End the suspension.")
def suspend(person_id: str, lift: bool) -> None:
    """Send a person's signature to review, however well it agrees."""
    with open_base() as base:
        base.suspend(person_id, not lift)
        click.echo(_described(base.person(person_id)))


@click.command()
@click.argument("person_id", metavar="ID")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--unencrypted", is_flag=True, help="Write a plain zip, on the case base's own disk.")
def export(person_id: str, file: Path, unencrypted: bool) -> None:
    """Write all that is held on one person, as a zip encrypted with age."""
    from sigedge import exports
    from sigedge.people.export import export_person

    def refuse() -> str:
        raise click.ClickException(f"{file} is not on this machine's own disk, so it must be encrypted")

    with open_base() as base:
        document = exports.Document(file.name, export_person(base, person_id), [], has_signatures=True)
        to = exports.ToFile(
            file, refuse if unencrypted else export_passphrase, encrypt=not unencrypted, overwrite=False
        )
        [written] = exports.deliver(base, at_the_terminal(), to, document)
    click.echo(f"{click.format_filename(written.path)}: all that is held on {person_id}")


@click.command()
@click.argument("person_id", metavar="ID")
@yes_option
def erase(person_id: str, yes: bool) -> None:
    """Erase a person, their specimens and their place on any list, for good."""
    from sigedge.people.holdings import subjects_of

    with open_base() as base:
        with base.reading() as db:
            enrolled, _ = subjects_of(db, clean_id(person_id))
        what = f"{person_id} from the lists that name it"
        if enrolled:
            person, specimens = base.person(person_id), counted(len(base.specimens(person_id)), "specimen")
            what = f"{named(person.person_id, person.name)} and {specimens}"
        if not yes:
            click.confirm(f"Erase {what}? This cannot be undone.", abort=True, err=True)
        base.erase(person_id)
    click.echo(f"Erased {what}")


def _described(person: Person, is_renewal_due: bool = False) -> str:
    flags = {
        f"{person.held} held": person.held,
        "always review": person.always_review,
        "suspended": person.suspended,
        "ID disputed": person.disputed,
        "renewal due": is_renewal_due,
    }
    facts = [counted(person.specimens, "specimen"), *(flag for flag, is_so in flags.items() if is_so)]
    note = f". Note: {person.note}" if person.note else ""
    return f"{named(person.person_id, person.name)}: {', '.join(facts)}{note}"
