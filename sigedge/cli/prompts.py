"""What commands ask. A secret never comes as an argument, where other users could see it."""

import os

import click

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
fleet_or_local_option = click.option(
    "--fleet/--local",
    default=None,
    help="On the admin's device: set it for every device of the fleet, or leave it to each again.",
)


def passphrase(prompt: str, *, twice: bool = False) -> str:
    given = os.environ.get("SIGEDGE_PASSPHRASE")
    return given or str(click.prompt(prompt, hide_input=True, confirmation_prompt=twice, err=True))


def export_passphrase() -> str:
    return passphrase("Passphrase to encrypt the signatures with", twice=True)
