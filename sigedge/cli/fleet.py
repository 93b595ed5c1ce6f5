"""Who is in the fleet: `fleet`."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, counted, echo_json, json_option
from sigedge.cli.prompts import passphrase, yes_option
from sigedge.cli.sync import stick_argument, sync_and_tell
from sigedge.jobs import Job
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
    click.echo("It is safe to remove the stick. Take it to the admin's device, for 'sigedge fleet approve'.")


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
@stick_argument
@click.option("--name", required=True, help="What the new device is called, such as 'Hall A'.")
@click.option(
    "--job",
    type=click.Choice([job.value for job in Job]),
    default=Job.GENERAL.value,
    show_default=True,
    help="What it is for.",
)
def prepare(stick: Path, name: str, job: str) -> None:
    """On the admin's device: make a set-up stick for a new device.

    The passphrase comes from a prompt or SIGEDGE_PASSPHRASE. One stick can be prepared for several devices.
    """
    from sigedge.sync import service

    with open_base() as base:
        secret = passphrase("Passphrase for the set-up", twice=True)
        service.prepare_setup(base, at_the_terminal(), stick, name, Job(job), secret)
        click.echo(f"Admitted {name}. Take the stick to it, for 'sigedge fleet setup' or its first screen.")
        sync_and_tell(base, stick)


@fleet.command()
@stick_argument
@click.option("--name", help="Which of the devices that the stick is prepared for this one is.")
def setup(stick: Path, name: str | None) -> None:
    """On a new device: join a fleet from a set-up stick, and take in all that it holds."""
    from sigedge.sync import service

    if not (names := service.setups_on(stick)):
        raise click.ClickException("the stick is prepared for no device: see 'sigedge fleet prepare'")
    if name is None and names[1:]:
        raise click.ClickException(f"the stick is prepared for {', '.join(names)}: choose one with --name")
    with open_base() as base:
        opened = service.open_setup(stick, name or names[0], passphrase("Passphrase of the set-up"))
        service.take_setup(base, at_the_terminal(), opened)
        click.echo(f"This device is now {opened.setup.name}, and its job is {opened.setup.job}.")
        sync_and_tell(base, stick)


@fleet.command("hand-over")
@click.argument("code")
@yes_option
def hand_over(code: str, yes: bool) -> None:
    """On the admin's device: make another device the admin's."""
    from sigedge.sync import service

    with open_base() as base:
        name = service.heir_named(base, at_the_terminal(), code)
        if not yes:
            click.confirm(f"Make {name} the admin's device, in place of this one?", abort=True, err=True)
        service.hand_over(base, at_the_terminal(), code, {"device": name})
    click.echo(
        f"Sync this device, then {name}, then this one again. Until then this one keeps the authority."
    )


@fleet.command("take-over")
@yes_option
def take_over(yes: bool) -> None:
    """Replace an authority that is lost or stolen, and make this the admin's device."""
    from sigedge.sync import service

    with open_base() as base:
        planned = service.preview_take_over(base, at_the_terminal())
        click.echo("\n".join(wording.take_over(planned)))
        if not yes:
            click.confirm("Make this the admin's device?", abort=True, err=True)
        code = service.take_over(base, at_the_terminal(), planned.shown)
    click.echo(f"This is now the admin's device. Its code is {code}. Write it down.")
    click.echo("Sync this device, and back it up. Then use 'sigedge fleet accept' on each of the others.")


@fleet.command()
@stick_argument
@click.argument("code")
def accept(stick: Path, code: str) -> None:
    """Follow the new authority whose code the new admin's device showed, and sync."""
    from sigedge.sync import service

    with open_base() as base:
        service.accept_authority(base, at_the_terminal(), stick, code)
        click.echo("This device now accepts the new admin's device.")
        sync_and_tell(base, stick)


@fleet.command()
@click.argument("code")
@click.option("--last", type=int, metavar="N", help="Its last event to accept. [default: the last held here]")
@yes_option
def revoke(code: str, last: int | None, yes: bool) -> None:
    """On the admin's device: shut a lost or retired device out."""
    from sigedge.sync import service

    with open_base() as base:
        planned = service.preview_revocation(base, at_the_terminal(), code, last)
        click.echo("\n".join(wording.revocation(planned)))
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
            warning = " This is the admin's device: see 'sigedge fleet hand-over'." * now.is_admins
            click.confirm(f"Leave the fleet?{warning}", abort=True, err=True)
        service.leave(base, at_the_terminal())
    click.echo("This device has left its fleet, and can start or join another. Use a blank stick for that.")


@fleet.command()
@json_option
def status(as_json: bool) -> None:
    """List the devices, the state of each, and what to do next."""
    from sigedge.sync import service

    with open_base() as base:
        now = service.status(base, at_the_terminal())
    devices = now.devices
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
    if now.authority_code and not as_json:
        click.echo(f"The authority's code is {now.authority_code}.")
    if not devices and not as_json:
        click.echo(
            "This device is in no fleet: see 'sigedge fleet create' and 'sigedge fleet join'.", err=True
        )


def _described(device: "Device") -> str:
    facts = ["this device"] * device.is_this + ["the admin's"] * device.is_admins
    facts += [str(device.standing), counted(device.held, "event")]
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
    lines = [f"{device.code}  {device.name or '(no name)'}: {', '.join(facts)}"]
    if device.standing == "member" and device.held and not device.successor:
        synced, backed_up = (
            f"{each.astimezone():%F %R}" if each else "never"
            for each in (device.last_sync, device.last_backup)
        )
        state = f"last sync {synced}, last backup {backed_up}, health {wording.health(device)}"
        lines.append(f"version {device.version or 'unknown'}, {state}")
    return "\n    ".join([*lines, *wording.next_steps(device)])
