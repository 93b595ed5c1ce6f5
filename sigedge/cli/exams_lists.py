"""The commands of `exam` for the days before a sitting."""

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import counted, echo_json, json_option, named

sitting_argument = click.argument("sitting")


@click.command("list")
@json_option
def list_sittings(as_json: bool) -> None:
    """List the sittings, in order of time."""
    from sigedge.exams import candidates, door, sittings

    with open_base() as base, base.reading() as db:
        at_door = door.sittings_at(db)
        for each in sittings.every(db):
            state = "closed" if each.closing else "checking in" if each in at_door else "open"
            count = candidates.head_count(db, each.key)
            if as_json:
                place = {"paper": each.paper, "room": each.room, "start": each.start.isoformat()}
                echo_json(sitting=each.key, **place, candidates=count, state=state)
            else:
                click.echo(f"{each.short_key}  {each}: {counted(count, 'candidate')}, {state}")


@click.command()
@sitting_argument
@json_option
def readiness(sitting: str, as_json: bool) -> None:
    """List the candidates who have no usable specimens, or too few."""
    from sigedge.exams import sittings, wording
    from sigedge.exams.readiness import unready

    with open_base() as base, base.reading() as db:
        lacking = unready(db, sittings.get(db, sitting).key)
    for who, lack in lacking:
        if as_json:
            echo_json(seat=who.seat, person_id=who.person_id, name=who.name, lack=lack)
        else:
            click.echo(f"{who.seat or '-':<6} {named(who.person_id, who.name)}: {wording.LACKS[lack]}")
    if not as_json:
        lacks = [lack for _, lack in lacking]
        click.echo(wording.what_is_lacking(lacks) or "Every candidate has enough specimens.")


@click.command()
@sitting_argument
def remove(sitting: str) -> None:
    """Remove a sitting at which nobody has checked in."""
    from sigedge.exams import corrections

    with open_base() as base:
        corrections.remove(base, sitting, at_the_terminal())
