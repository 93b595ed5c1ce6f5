"""What commands ask. A secret never comes as an argument, where other users could see it."""

import os
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from sigedge.imaging.ink import Ink

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
fleet_or_local_option = click.option(
    "--fleet/--local",
    default=None,
    help="On the admin's device: set it for every device of the fleet, or leave it to each again.",
)


def passphrase(prompt: str, *, twice: bool = False) -> str:
    given = os.environ.get("SIGEDGE_PASSPHRASE")
    return given or str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def is_the_signature(label: str, ink: "Ink") -> bool:
    from sigedge.people.service import sketch

    click.echo(f"From {click.format_filename(label)}:\n{sketch(ink)}", err=True)
    return click.confirm("Is this the whole signature, with no other writing?", err=True)


def export_passphrase() -> str:
    return passphrase("Passphrase to encrypt the signatures with", twice=True)
