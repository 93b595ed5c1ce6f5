"""Measure accuracy: `evaluate`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sigedge.cli.home import open_base
from sigedge.cli.output import complain, echo_json, json_option, show_progress, warn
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
    listed. Nothing is changed.
    """
    if folder and people:
        raise click.UsageError("--people is for the case base; a FOLDER is tested in full")
    if references and not folder:
        raise click.UsageError("--references needs a FOLDER")
    if html and (html.is_dir() or not html.parent.is_dir()):  # now, rather than after a long run
        raise StorageError(f"the report cannot be written to {html}: name a file in a folder that exists")
    session = _Session(_chosen(methods), "all" in methods, html, not no_pictures, as_json)
    if folder:
        _evaluate_folder(session, folder, references or REFERENCES)
    else:
        _evaluate_case_base(session, people or MOST_PEOPLE)


@dataclass(frozen=True)
class _Session:
    methods: list[str]
    skips_unsuitable: bool
    html: Path | None
    pictures: bool
    as_json: bool

    def run(self, try_method: Callable[[str], "Trial"], subject: str) -> None:
        from sigedge.evaluation.report import write_report
        from sigedge.evaluation.summary import summarise, table

        trials, summaries = [], []
        for method in self.methods:
            try:
                trials.append(try_method(method))
            except InvalidInputError as error:
                if not self.skips_unsuitable:
                    raise
                warn(f"skipped: {error}")
                continue
            summaries.append(summarise(trials[-1]))
            if self.as_json:
                echo_json(**summaries[-1])
        if not self.as_json:
            click.echo(table(summaries))
        if self.html:
            write_report(self.html, subject, trials, self.pictures)


def _chosen(methods: Sequence[str]) -> list[str]:
    from sigedge.evaluation.methods.catalogue import CHIEF_METHODS, method_named
    from sigedge.evaluation.recognisers import DEFAULT

    names = [
        name for method in methods for name in ([DEFAULT, *CHIEF_METHODS] if method == "all" else [method])
    ]
    return [name if name == DEFAULT else method_named(name).name for name in dict.fromkeys(names)]


def _evaluate_folder(session: _Session, folder: Path, references: int) -> None:
    from sigedge.evaluation.dataset import read_folder, split
    from sigedge.evaluation.held_out import try_on_split
    from sigedge.evaluation.recognisers import FeatureCache

    unreadable = []

    def skip(path: Path, error: UnreadableImageError) -> None:
        unreadable.append(path)
        if session.as_json:
            echo_json(image=str(path), error=str(error))
        else:
            complain(f"{click.format_filename(path)}: {error}")

    signatures, cache = split(read_folder(folder, skip), references), FeatureCache()
    session.run(lambda method: try_on_split(method, signatures, cache, show_progress), folder.resolve().name)
    if unreadable:
        raise SystemExit(1)


def _evaluate_case_base(session: _Session, most_people: int) -> None:
    from sigedge.evaluation.case_base import LeaveOneOut

    with open_base() as base:
        session.run(LeaveOneOut(base, most_people, show_progress).trial, "the case base")
