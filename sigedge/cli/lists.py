"""The options that say how to read a user's list, and the advice where one of them is needed."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal
from sigedge.cli.output import AdvisedError, warn
from sigedge.errors import InvalidInputError
from sigedge.spreadsheets.questions import COLUMN, Answers

if TYPE_CHECKING:
    from sigedge.casebase import CaseBase
    from sigedge.spreadsheets.roster import Roster


def _picks(context: click.Context, option: click.Parameter, picks: tuple[str, ...]) -> dict[str, str]:
    parts = [pick.partition("=") for pick in picks]
    if not all(name.strip() and heading.strip() for name, _, heading in parts):
        raise click.BadParameter("write it as NAME=HEADING, such as ID=Matrikelnummer.")
    return {COLUMN + name.strip(): heading.strip() for name, _, heading in parts}


column_option = click.option(
    "--column",
    multiple=True,
    metavar="NAME=HEADING",
    callback=_picks,
    help="Which column holds what, by its heading or letter, or - for none. It is remembered.",
)
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of a text file that is not Unicode, such as windows-1252."
)


def roster_in(base: "CaseBase", file: Path, column: dict[str, str], encoding: str | None) -> "Roster":
    """For a command that takes a list of people, with `column_option` and `encoding_option`."""
    from sigedge.imports import service

    answers = Answers(column | ({"encoding": encoding} if encoding else {}))
    try:
        roster = service.read_people(base, at_the_terminal(), file, answers)
    except InvalidInputError as error:
        raise with_advice(error, answers) from error
    for warning in answers.warnings + roster.warnings:
        warn(warning)
    return roster


def with_advice(error: InvalidInputError, answers: Answers) -> AdvisedError:
    return AdvisedError(str(error), *_how_to_answer(answers))


def _how_to_answer(answers: Answers) -> Iterator[str]:
    """Of the columns, only the first: the others are chosen from the same headings."""
    needed = [answers.asked[name] for name in answers.needed]
    columns = [each for each in needed if each.is_of_column]
    for each in columns[:1] + [each for each in needed if not each.is_of_column]:
        yield "Add one of these:" if each.options else f"Add --{each.name}."
        for answer, words in each.options.items():
            option = (
                ["--column", f"{each.words}={answer}"] if each.is_of_column else [f"--{each.name}", answer]
            )
            yield f"  {shlex.join(option):<34} {words}"
    if columns:
        names = [each.words for each in answers.asked.values() if each.is_of_column]
        yield f"--column takes {', '.join(names)}."
