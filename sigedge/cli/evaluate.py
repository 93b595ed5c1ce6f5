"""Measure accuracy: `evaluate`."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import at_the_terminal, open_base
from sigedge.cli.output import complain, echo_json, json_option, show_progress, warn
from sigedge.cli.prompts import export_passphrase
from sigedge.errors import InvalidInputError, StorageError, UnreadableImageError

if TYPE_CHECKING:
    from sigedge.evaluation.trial import Trial

REFERENCES = 3
MOST_PEOPLE = 500


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--method",
    "methods",
    metavar="M",
    multiple=True,
    default=["default"],
    help="default, all, or a method of the papers: cbr (and variants such as cbr-euclidean), dtw, mlp, svm, "
    "naive-bayes, tree, knn, smo-poly, smo-rbf, pairwise-bayes, one-class-svm. Repeat it to compare several.",
)
@click.option(
    "--references",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"With FOLDER: enrol each writer's first N genuine files.  [default: {REFERENCES}]",
)
@click.option(
    "--people",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"Without FOLDER: test the specimens of at most N people.  [default: {MOST_PEOPLE}]",
)
@click.option("--html", type=click.Path(path_type=Path), metavar="FILE", help="Also write a report.")
@click.option("--no-pictures", is_flag=True, help="Leave the signatures out of the report.")
@json_option
def evaluate(
    folder: Path | None,
    methods: tuple[str, ...],
    references: int | None,
    people: int | None,
    html: Path | None,
    no_pictures: bool,
    as_json: bool,
) -> None:
    """Measure accuracy on a folder of signatures, or on the case base.

    FOLDER holds WRITER/genuine/* and, if there are any, WRITER/forged/*. With no FOLDER, each specimen of
    the case base is left out in turn, and people who are easily confused or whose specimens disagree are
    listed. No specimen is changed.
    """
    if folder and people:
        raise click.UsageError("--people is for the case base; a FOLDER is tested in full")
    if references and not folder:
        raise click.UsageError("--references needs a FOLDER")
    if html and (html.is_dir() or not html.parent.is_dir()):  # now, rather than after a long run
        raise StorageError(f"the report cannot be written to {html}: name a file in a folder that exists")
    from sigedge.evaluation import service
    from sigedge.exports import ToFile

    chosen, unreadable = service.chosen_methods(methods), []

    def skip(path: Path, error: UnreadableImageError) -> None:
        unreadable.append(path)
        if as_json:
            echo_json(image=str(path), error=str(error))
        else:
            complain(f"{click.format_filename(path)}: {error}")

    with ExitStack() as stack:
        source = folder or stack.enter_context(open_base())
        if isinstance(source, Path):
            try_method = service.on_folder(source, references or REFERENCES, skip, show_progress)
        else:
            try_method = service.on_case_base(source, people or MOST_PEOPLE, show_progress)
        trials = _try_each(try_method, chosen, "all" in methods, as_json)
        if html:
            to = ToFile(html, export_passphrase)
            written = service.export_report(source, at_the_terminal(), trials, to, pictures=not no_pictures)
            click.echo(f"Wrote {click.format_filename(written.path)}.", err=True)
    if unreadable:
        raise SystemExit(1)


def _try_each(
    try_method: Callable[[str], "Trial"], methods: Sequence[str], skips_unsuitable: bool, as_json: bool
) -> list["Trial"]:
    """Prints a line of JSON as each method ends, or else one table after the last."""
    from sigedge.evaluation.wording import summarise, table

    trials, summaries = [], []
    for method in methods:
        try:
            trials.append(try_method(method))
        except InvalidInputError as error:
            if not skips_unsuitable:
                raise
            warn(f"skipped: {error}")
            continue
        summaries.append(summarise(trials[-1]))
        if as_json:
            echo_json(**summaries[-1])
    if not as_json:
        click.echo(table(summaries))
    return trials
