"""Look after the people enrolled: `people`, `rename`, `note` and `erase`."""

from dataclasses import asdict

import click

from sigedge.cli.home import open_base
from sigedge.cli.output import counted, echo_json, json_option, named
from sigedge.results import Person


@click.command()
@json_option
def people(as_json: bool) -> None:
    """List everybody who is enrolled."""
    with open_base() as base:
        everybody = base.people()
    for person in everybody:
        if as_json:
            echo_json(**asdict(person))
        else:
            click.echo(_described(person))
    if not everybody and not as_json:
        click.echo("Nobody is enrolled yet: see 'sigedge enrol' and 'sigedge import'.", err=True)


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
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(person_id: str, yes: bool) -> None:
    """Erase a person and their specimens, for good."""
    with open_base() as base:
        person = base.person(person_id)
        specimens = counted(len(base.specimens(person_id)), "specimen")
        what = f"{named(person.person_id, person.name)} and {specimens}"
        if not yes:
            click.confirm(f"Erase {what}? This cannot be undone.", abort=True, err=True)
        base.erase(person_id)
    click.echo(f"Erased {what}")


def _described(person: Person) -> str:
    facts = [counted(person.specimens, "specimen")]
    if person.held:
        facts.append(f"{person.held} held")
    if person.always_review:
        facts.append("always review")
    note = f". Note: {person.note}" if person.note else ""
    return f"{named(person.person_id, person.name)}: {', '.join(facts)}{note}"
