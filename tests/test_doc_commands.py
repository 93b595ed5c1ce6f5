"""Run the commands in the docs' fenced blocks, each page in a scene of its own."""

import re
import shlex
import zipfile
from pathlib import Path

import click
import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from PIL import Image

from sigedge import CaseBase
from sigedge.checks import service
from sigedge.cli import main
from sigedge.forms.attendance import SheetCell
from sigedge.forms.sheets import BOX_PLACES, enrolment_sheets
from sigedge.imaging.decoding import read_grey
from sigedge.roles import Role, Staff
from sigedge.synthetic import Writer
from support import cards, paper, scenes
from support.client import PASSWORD
from support.writers import picture

ROOT = Path(__file__).parent.parent
ONLY_PARSED = ("serve", "capture", "demo", "appliance")  # they run until stopped, or need a box
OTHER_HOMES = {"new device": "new", "each of the others": "new", "empty device": "empty"}  # by the comment
SITTING = "3f9a1c"  # the docs' stand-in for the key that `exam import` prints


def examples(page):
    """A line may hold several commands, and a comment that says on which device they run."""
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        for line in block.splitlines() if kind in ("", "sh", "console") else []:
            commands, _, comment = line.removeprefix("$ ").partition(" # ")
            for command in re.findall(r"(?:^|&)\s*(?:sudo )?sigedge ([^&]*)", commands):
                if "COMMAND" not in command:
                    yield re.sub(r"\[(--[\w-]+)\]", r"\1", command).strip(), comment


def run(command, home="home"):
    words = [each for word in shlex.split(command) for each in _expanded(word)]
    result = CliRunner().invoke(main, ["--home", home, *words], input="y\n" * 3, catch_exceptions=False)
    assert result.exit_code == 0, f"sigedge {command}\n{result.output}"
    return result.output


def _expanded(word):
    return sorted(map(str, Path().glob(word))) if "*" in word else [word]


def parse(command):
    name, *words = shlex.split(command)
    found = main.commands[name]
    while isinstance(found, click.Group):
        found = found.commands[words.pop(0)]
    found.make_context(name, words)


def sign(writer, *names, start=0):
    for number, name in enumerate(names, start):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(read_grey(picture(writer, number))).save(name)


def enrol(person_id, writer, home="home"):
    sign(writer, *(names := [f"specimens/{writer}-{number}.png" for number in range(3)]))
    run(f"enrol {person_id} {' '.join(names)}", home)


def scanned(sheet):
    return Image.fromarray(scenes.scanned(sheet, np.random.default_rng(0)))


def scan_signed(pdf, boxes, writers, name):
    """Any picture is a JPEG, since a file's kind is read from its content."""
    rows = [[Writer(writer).sign(10)] for writer in writers]
    page = next(paper.signed(pdf, boxes, rows, np.random.default_rng(0)))
    scan = Image.fromarray((255 * page).astype(np.uint8))
    scan.save(name, "PDF" if name.endswith(".pdf") else "JPEG", resolution=25.4 * paper.SCALE)


def spreadsheet(name, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)


def first_steps():
    sign(2, "first.png", "second.png", "third.png", "slip.jpg", "scans/slip.png")


def one_person():
    first_steps()
    enrol("0042", 2)


def one_doubt():
    one_person()
    with CaseBase("home") as base:
        service.check(base, Staff("operator1", Role.OPERATOR), picture(3, 0), "0042")


def enrolled_twice():
    enrol("0042", 2)
    sign(2, "again.png", start=5)
    run("enrol 0043 again.png")


def intake():
    sign(2, "scans/0042/1.png", "scans/0042/2.png")
    spreadsheet("roster.xlsx", ["ID", "Name"], ["0042", "Synthetic One"])
    with zipfile.ZipFile("intake.zip", "w") as archive:
        archive.writestr("0043.png", picture(3, 0))


def other_headings():
    sign(2, "scans/0042.png")
    Path("class.csv").write_text("Matrikelnummer,Vorname\n0042,Synthetic\n")
    row = ["0042", "Maths", "North hall", "2027-06-01 09:00", "?"]
    spreadsheet("list.xlsx", ["ID", "Paper", "Room Name", "Date", "Seat"], row)


def backed_up():
    one_person()
    run("maintain")


def samples():
    for writer in (2, 3):
        sign(writer, *(f"signatures/{writer}/genuine/{number:02}.png" for number in range(6)))
        enrol(writer, writer)
    sign(2, "slip.png", start=10)


def one_cheque():
    enrol("0042", 2)
    cheque((0.64, 0.57, 0.94, 0.78), [2], "photo.jpg")


def old_cards():
    Image.fromarray(cards.sample_of(cards.PRINTED)).save("sample.jpg")
    Image.fromarray(cards.card_of(cards.PRINTED, "400101", 1)).save("stack.pdf", resolution=150)
    Image.fromarray(cards.card_of(cards.PRINTED, "400202", 2)).save("one-card.jpg")
    Path("holders.csv").write_text("ID,Name\n400101,Synthetic One\n")


def forms():
    Path("class.csv").write_text("ID,Name\n0043,Synthetic Two\n0044,Synthetic Three\n")
    boxes = [[SheetCell((left + 13, top + 12), (60, 30))] for left, top in BOX_PLACES]
    for person_id, writer, name in (
        ("0042", 2, "old-card.jpg"),
        ("0043", 3, "stack.pdf"),
        ("0044", 4, "photo.heic"),
    ):
        scan_signed(enrolment_sheets([(person_id, None)]), boxes, [writer], name)


def cheque(area, writers, name):
    """Signed side by side in that area of `blank.png`."""
    form = scenes.form(np.random.default_rng(0))
    scanned(form).save("blank.png")
    left, top, right, bottom = np.array(area) * np.tile(form.shape[1::-1], 2)
    share = (right - left) / len(writers)
    for place, writer in enumerate(writers):
        cover = scenes.cover_of(scenes.cropped(Writer(writer).sign(10)), 0.85 * share, bottom - top)
        form = scenes.inked(form, cover, scenes.BLUE, (left + share * (place + 0.5), (top + bottom) / 2))
    scanned(form).save(name)


def branch():
    for writer in (2, 3):
        enrol(f"000{writer}", writer)
    mandates = re.search(r"```csv\n(.*?)```", (ROOT / "docs/counter.md").read_text(), re.DOTALL)[1]
    Path("mandates.csv").write_text(re.sub(r"\d{4}(?=-12-31)", "2999", mandates))
    cheque((0.21, 0.3, 0.79, 0.7), [2, 3], "cheque.jpg")
    run("layout add cheque blank.png --area 21,28,79,72")
    run("staff add supervisor1 --role supervisor")


def hall():
    ids = {f"000{writer}": writer for writer in (2, 3)}
    for person_id, writer in ids.items():
        enrol(person_id, writer)
    rows = (
        [each, f"Synthetic writer {seat}", seat, "Maths", "A", "2027-06-01 09:00"]
        for each, seat in ids.items()
    )
    spreadsheet("candidates.xlsx", ["ID", "Name", "Seat", "Paper", "Room", "Date"], *rows)
    scan_signed(paper.own_sheets(list(ids)), paper.OWN_BOXES, ids.values(), "scan.pdf")


def unready_hall():
    spreadsheet("list.xlsx", ["ID", "Paper", "Room", "Date"], ["0042", "Maths", "A", "2027-06-01 09:00"])
    return re.search(r"^[0-9a-f]{6}\b", run("exam import list.xlsx"), re.MULTILINE)[0]


def two_devices():
    """Each has enrolled every ID. One has since erased the last two."""
    Path("STICK").mkdir()
    for person_id, here, there in (
        ("0042", 2, 2),
        ("0043", 4, 5),
        ("0044", 1, 3),
        ("0045", 6, 5),
        ("0046", 8, 3),
    ):
        enrol(person_id, here)
        sign(there, "other.png", start=5)
        run(f"enrol {person_id} other.png", "new")
    run("erase 0045 0046 --yes")
    run("staff add cara --role operator")


SCENES = {
    "README.md": first_steps,
    "audit.md": one_person,
    "backup.md": backed_up,
    "cards.md": old_cards,
    "commands.md": one_doubt,
    "counter.md": branch,
    "doctor.md": one_person,
    "evaluate.md": samples,
    "exams.md": hall,
    "layouts.md": one_cheque,
    "lists.md": other_headings,
    "leads.md": enrolled_twice,
    "paper.md": forms,
    "people.md": intake,
    "readiness.md": unready_hall,
    "sync.md": two_devices,
}
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if any(examples(page))]


def test_every_scene_has_a_page_with_commands():
    assert SCENES.keys() <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", PASSWORD)
    sitting, key, code = SITTING, "KEY", "CODE"
    if set_scene := SCENES.get(page.name):
        sitting = set_scene() or sitting  # a scene may make one
    for command, comment in examples(page):
        if command.startswith(ONLY_PARSED):
            parse(command)
            continue
        said = run(
            command.replace(SITTING, sitting).replace("KEY", key).replace("CODE", code),
            next((home for words, home in OTHER_HOMES.items() if words in comment), "home"),
        )
        if command.startswith("exam import"):
            sitting = re.search(r"^[0-9a-f]{6}\b", said, re.MULTILINE)[0]
        if command.startswith(("fleet join", "fleet take-over")):
            code = re.search(r"code is ([\w-]+)", said)[1]
        if command in ("review list", "leads list", "intake list"):
            key = said.split()[0]
