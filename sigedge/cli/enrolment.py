"""Add specimens and look after them: `enrol` and `specimens`."""

import click

from sigedge.cli.checks import images_argument
from sigedge.cli.home import open_base
from sigedge.cli.output import counted, echo_json, json_option, named, warn
from sigedge.errors import NoSignatureError, UnreadableImageError


@click.command()
@click.argument("person_id", metavar="ID")
@images_argument
@click.option("--name", help="The person's name, shown with results.")
def enrol(person_id: str, images: tuple[str, ...], name: str | None) -> None:
    """Add a person, or more specimens of one."""
    with open_base() as base:
        try:
            enrolment = base.enrol(person_id, images, name)
        except (UnreadableImageError, NoSignatureError) as error:
            preface = "no image is usable; " if len(images) > 1 else ""
            raise click.ClickException(f"{preface}{click.format_filename(images[0])}: {error}") from error
        person = base.person(person_id)
    for warning in enrolment.warnings:
        warn(warning)
    click.echo(
        f"{named(person.person_id, person.name)}: {counted(enrolment.added, 'specimen')} added, "
        f"{person.specimens} in all"
    )
    if enrolment.rejected:
        raise SystemExit(1)


@click.command()
@click.argument("person_id", metavar="ID")
@click.option("--confirm", type=int, metavar="N", help="Vouch for specimen N, which is held or retired.")
@click.option("--retire", type=int, metavar="N", help="Stop comparing with specimen N.")
@json_option
def specimens(person_id: str, confirm: int | None, retire: int | None, as_json: bool) -> None:
    """List a person's specimens, or confirm or retire one."""
    if confirm is not None and retire is not None:
        raise click.UsageError("Give --confirm or --retire, not both.")
    with open_base() as base:
        keys = [specimen.key for specimen in base.specimens(person_id)]
        if confirm is not None:
            base.confirm(person_id, _key_numbered(confirm, keys))
        if retire is not None:
            base.retire(person_id, _key_numbered(retire, keys))
        for number, specimen in enumerate(base.specimens(person_id), start=1):
            if as_json:
                added_at = specimen.added_at.isoformat()
                echo_json(number=number, key=specimen.key, status=specimen.status, added_at=added_at)
            else:
                click.echo(f"{number:3}  {specimen.status:7}  {specimen.added_at.astimezone():%F %R %Z}")


def _key_numbered(number: int, keys: list[str]) -> str:
    """Retired specimens stay in the list, so a specimen keeps its number."""
    if not 1 <= number <= len(keys):
        raise click.ClickException(f"this person's specimens are numbered 1 to {len(keys)}, not {number}")
    return keys[number - 1]
