"""Who is in the fleet: `fleet`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, counted, echo_json, json_option
from sigedge.cli.prompts import yes_option
from sigedge.cli.sync import stick_argument, sync_and_tell
from sigedge.sync import wording

if TYPE_CHECKING:
    from sigedge.sync.devices import Device

_name_option = click.option("--name", help="What the others call this device, such as 'Hall A'.")


@click.group()
def fleet() -> None:
    """Start, join and look after a fleet of devices."""


@fleet.command()
@_name_option
def create(name: str | None) -> None:
    """Start a fleet, with this as the admin's device."""
    from sigedge.sync import service

    with open_base() as base:
        service.create(base, at_the_terminal(), name)
    click.echo("This is now the admin's device. Back it up: only it, or its backup, can approve others.")


@fleet.command()
@stick_argument
@_name_option
def join(stick: Path, name: str | None) -> None:
    """Put this device's request to join on a stick."""
    from sigedge.sync import service

    with open_base() as base:
        code = service.join(base, at_the_terminal(), stick, name)
    click.echo(f"This device's code is {code}. Write it down.")
    click.echo("It is safe to pull the stick. Take it to the admin's device, for 'sigedge fleet approve'.")


@fleet.command()
@stick_argument
@yes_option
def approve(stick: Path, yes: bool) -> None:
    """On the admin's device: admit the devices that ask on a stick, and sync with it."""
    from sigedge.sync import service

    with open_base() as base:
        requests, refused = service.join_requests(base, at_the_terminal(), stick)
        for name, cause in refused.items():
            complain(f"{name}: {cause}")
        approved = []
        for request in requests:
            if yes or click.confirm(f"Did the new device show the code {request.code}?", err=True):
                approved.append(request)
                answer = service.approve(base, at_the_terminal(), stick, request.code)
                click.echo(f"Approved {request.code}. Its first sync must show {answer}.")
        if not approved:
            raise click.ClickException(
                "nothing was approved"
                if requests
                else "the stick holds no request to join: use 'sigedge fleet join' on the new device, "
                "or 'sigedge sync' here if it is approved already"
            )
        sync_and_tell(base, stick)
    if refused:
        raise SystemExit(1)


@fleet.command()
@click.argument("code")
@click.option("--last", type=int, metavar="N", help="Its last event to accept. [default: the last held here]")
@yes_option
def revoke(code: str, last: int | None, yes: bool) -> None:
    """On the admin's device: shut a lost or retired device out."""
    from sigedge.sync import service

    with open_base() as base:
        planned = service.preview_revocation(base, at_the_terminal(), code, last)
        click.echo("\n".join(wording.limit_change(planned.change)))
        if not yes:
            question = f"Revoke {planned.name} after its event {planned.last}? It must then join again."
            click.confirm(question, abort=True, err=True)
        service.revoke(base, at_the_terminal(), code, last, planned.shown)
    click.echo(f"Revoked {planned.name}: its events after number {planned.last} are set aside.")
    click.echo("Sync this device and then the others, to tell them. Then back this device up again.")


@fleet.command()
@yes_option
def leave(yes: bool) -> None:
    """Take this device out of its fleet, with all that it holds."""
    from sigedge.sync import service

    with open_base() as base:
        now = service.status(base, at_the_terminal())
        if now.devices and not yes:
            warning = " This is the admin's device: only its backups could approve or revoke." * now.is_admins
            click.confirm(f"Leave the fleet?{warning}", abort=True, err=True)
        service.leave(base, at_the_terminal())
    click.echo("This device has left its fleet, and can start or join another. Use a blank stick for that.")


@fleet.command()
@json_option
def status(as_json: bool) -> None:
    """List the devices, and how fresh this one's copy of each is."""
    from sigedge.sync import service

    with open_base() as base:
        devices = service.status(base, at_the_terminal()).devices
    for device in devices:
        if as_json:
            fields = asdict(device).items()
            echo_json(
                **{
                    name: value.isoformat() if isinstance(value, datetime) else value
                    for name, value in fields
                }
            )
        else:
            click.echo(_described(device))
    if not devices and not as_json:
        click.echo(
            "This device is in no fleet: see 'sigedge fleet create' and 'sigedge fleet join'.", err=True
        )


def _described(device: "Device") -> str:
    facts = ["this device"] * device.is_this + [str(device.standing), counted(device.held, "event")]
    if device.successor and device.standing == "member":
        facts.append(f"succeeded by {device.successor} (revoke it if it has gone)")
    if device.answer:
        facts.append(f"its first sync must show {device.answer}")
    if device.lacking:
        facts.append(f"{device.lacking} more to come")
    if device.set_aside:
        facts.append(f"{device.set_aside} set aside")
    if device.last_event and not device.is_this:
        facts.append(f"as of {device.last_event.astimezone():%F %R} by its clock")
    if device.arrived:
        facts.append(f"received {device.arrived.astimezone():%F %R}")
    return f"{device.code}  {device.name or '(no name)'}: {', '.join(facts)}"
