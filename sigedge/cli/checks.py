"""Check signatures: `identify`, `verify` and `explain`."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TypeVar

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, echo_json, file_label, json_option, named, show_progress
from sigedge.cli.prompts import export_passphrase
from sigedge.errors import UnreadableImageError
from sigedge.results import Identification, Verification

Result = TypeVar("Result")

images_argument = click.argument("images", metavar="IMAGE...", nargs=-1, required=True)
layout_option = click.option(
    "--layout", metavar="NAME", help="The form that is signed: see `sigedge layout`."
)


@click.command()
@images_argument
@click.option(
    "--method",
    metavar="M",
    default="default",
    help="Rank by a method of the first paper, such as cbr, for comparison. It never says match.",
)
@layout_option
@json_option
def identify(images: tuple[str, ...], method: str, layout: str | None, as_json: bool) -> None:
    """Say whose signature each image holds."""
    if layout is not None and method != "default":
        raise click.UsageError("Give --layout or --method, not both.")
    with open_base() as base:
        check: Callable[[str], Identification] = partial(base.identify, layout=layout)
        if method != "default":
            from sigedge.evaluation.case_base import PaperIdentifier

            check = PaperIdentifier(base, method, show_progress).identify
        for image, found in check_each(images, check, as_json):
            if as_json:
                echo_json(image=image, **asdict(found))
            else:
                _echo_identification(image, found)


@click.command()
@click.argument("person_id", metavar="ID")
@images_argument
@layout_option
@json_option
def verify(person_id: str, images: tuple[str, ...], layout: str | None, as_json: bool) -> None:
    """Say whether each image holds this person's signature.

    Give - as the ID to have it read from each image's barcode, QR code or print.
    """

    def by_printed_id(image: str) -> tuple[str, Verification]:
        from sigedge.checks.service import id_on

        return (printed := id_on(base, image, layout)), base.verify(printed, image, layout=layout)

    with open_base() as base:
        if person_id == "-":
            for image, (printed, checked) in check_each(images, by_printed_id, as_json):
                if as_json:
                    echo_json(image=image, person_id=printed, **asdict(checked))
                else:
                    _echo_verification(image, checked)
                    click.echo(f"  ID: {printed}")
            return
        base.person(person_id)  # an unknown ID stops the batch before its first line
        for image, checked in check_each(images, partial(base.verify, person_id, layout=layout), as_json):
            if as_json:
                echo_json(image=image, **asdict(checked))
            else:
                _echo_verification(image, checked)


@click.command()
@click.argument("person_id", metavar="ID")
@click.argument("image")
@click.option("--out", metavar="FILE", required=True, type=Path, help="The PNG file to write.")
@layout_option
def explain(person_id: str, image: str, out: Path, layout: str | None) -> None:
    """Draw a signature over this person's nearest specimen, and mark where they differ."""
    from sigedge.checks import service
    from sigedge.exports import ToFile

    if os.path.realpath(out) == os.path.realpath(image):  # Path.resolve raises on a loop of links
        raise click.UsageError("--out would overwrite IMAGE.")
    with open_base() as base:
        written = service.export_overlay(
            base, at_the_terminal(), person_id, image, ToFile(out, export_passphrase), layout
        )
    click.echo(
        f"Wrote {written.path}: the signature in black, the specimen in blue, and differences in amber."
    )


def check_each(
    images: Sequence[str], check: Callable[[str], Result], as_json: bool
) -> Iterator[tuple[str, Result]]:
    """Each image with its result. A bad file gets a line of its own, and exit status 1 after the rest."""
    # On a terminal, the results themselves show how far the batch has got.
    needs_bar = len(images) > 1 and sys.stderr.isatty() and not sys.stdout.isatty()
    failed = False
    for image in show_progress(images, "Checking") if needs_bar else images:
        try:
            yield image, check(image)
        except UnreadableImageError as error:
            failed = True
            if as_json:
                echo_json(image=image, error=str(error))
            else:
                complain(f"{file_label(image)}: {error}")
    if failed:
        raise SystemExit(1)


def _echo_identification(image: str, found: Identification) -> None:
    _echo_decision(image, found)
    for candidate in found.candidates:
        note = f"  Note: {candidate.note}" if candidate.note else ""
        click.echo(f"  {candidate.score:6.3f}  {named(candidate.person_id, candidate.name)}{note}")


def _echo_verification(image: str, checked: Verification) -> None:
    _echo_decision(image, checked)
    if checked.score is not None:
        click.echo(f"  Score: {checked.score:.3f}")
    if checked.note:
        click.echo(f"  Note: {checked.note}")


def _echo_decision(image: str, result: Identification | Verification) -> None:
    band = f" {result.band.words}." if result.band and result.decision == "review" else ""
    click.echo(f"{file_label(image)}: {click.style(result.decision, bold=True)}. {result.reason}{band}")
