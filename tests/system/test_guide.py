"""Do the jobs of docs/guide.md through a box's screens, by touch at 800×480, from an empty box.

With SIGEDGE_SCREENSHOTS=docs/guide, it takes the guide's pictures.
"""

import copy
import io
import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sigedge import CaseBase
from sigedge.appliance import service as appliance
from sigedge.capture.client import CaptureClient
from sigedge.capture.sources.choice import opener
from sigedge.synthetic import Writer, in_old_hand
from sigedge_web import create_app
from sigedge_web.appliance import screen
from sigedge_web.counter.demo import one_above_another
from sigedge_web.demo.paper import photograph
from sigedge_web.sync import plugging_in
from support import cards, scenes, sign_in
from support.browser import Browser
from support.client import PASSWORD
from support.fleet import PASSPHRASE
from support.hall import text_in
from support.rig import running, slip
from support.web_fixtures import Camera, serving

pytestmark = pytest.mark.system

GUIDE = (Path(__file__).parents[2] / "docs/guide.md").read_text()
CANDIDATES, NAMES, MANDATES = re.findall(r"```csv\n(.*?)```", GUIDE, re.DOTALL)
SAFE = "It is safe to remove the stick"


@dataclass
class Box:
    base: CaseBase
    camera: Camera
    sticks: list[Path]
    browser: Browser

    def do(self, *controls):
        for control in controls:
            self.browser.press(control)

    def fill(self, **fields):
        for name, text in fields.items():
            self.browser.type(f"[name={name}]", text)
        self.browser.chromium.execute_script("document.activeElement.blur()")  # puts the keyboard away

    def pick(self, **files):
        for name, file in files.items():
            self.browser.choose(f"[name={name}_on_stick]", f"STICK/{file}")

    def see(self, *phrases):
        for words in phrases:
            self.browser.see(words)

    def sign_in(self, name):
        self.browser.open("/")
        self.do("Staff")
        self.fill(name=name, password=PASSWORD)
        self.do("Sign in")
        self.see(f"Signed in as {name}")

    def unlock(self):
        self.browser.open("/")
        self.do("Set up this device")
        self.fill(passphrase=PASSPHRASE)
        self.do("Continue")

    def picture(self, name):
        self.browser.wait_for_pictures()
        if folder := os.environ.get("SIGEDGE_SCREENSHOTS"):
            taken = Image.open(io.BytesIO(self.browser.chromium.get_screenshot_as_png())).convert("RGB")
            small = taken.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            small.save(Path(folder, f"{name}.png"), optimize=True)


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "STICK").mkdir()
    return tmp_path / "STICK"


@pytest.fixture
def new_box(chromium, tmp_path, monkeypatch, zone, quick_passphrases):
    """An empty, unlocked box, between ten and eleven in the morning. Its root helper is a stand-in."""

    def ask_root(action, **arguments):
        assert (action, arguments) == ("check_passphrase", {"passphrase": PASSPHRASE})

    def make(name):
        home, replayed, sticks = tmp_path / name, tmp_path / f"{name}.png", []
        base = copy.copy(opened.enter_context(CaseBase(home)))
        base.actor = "kiosk"
        camera = Camera(opened.enter_context(running(home, opener(f"replay:{replayed}"))), replayed)
        app = create_app(base, CaptureClient(home), sticks=lambda: sticks)
        opened.enter_context(plugging_in.watching(app))
        address = opened.enter_context(serving(screen.fitted(app)))
        return Box(base, camera, sticks, Browser(chromium, address))

    zone(f"UTC{datetime.now(UTC).hour - 10:+}")
    monkeypatch.setenv("SIGEDGE_KEEPER", str(tmp_path / "no-socket"))
    monkeypatch.setattr(appliance, "ask_root", ask_root)
    with ExitStack() as opened:
        yield make
        chromium.get("about:blank")


def set_up(box, job):
    box.unlock()
    box.fill(name="admin1", password=PASSWORD, password_again=PASSWORD)
    box.do("Create and sign in", "Settings", job, "Save")
    box.see("The settings are saved")
    box.do("Menu", "Staff accounts")
    box.fill(name="operator1", password=PASSWORD, password_again=PASSWORD)
    box.do("Operator", "Add")
    box.see("operator1")
    box.do("Menu")
    box.see("Signed in as admin1")


def go_ahead(box):
    box.do("Import these")
    box.see("The import is finished")
    box.do("Close")


def id_of(writer):
    return f"2027{writer:04}"


def import_candidates(box, stick, writers, *sittings):
    rows = [
        f"{id_of(each)},Synthetic Writer {each},A{each},{paper},{room},{date.today()},{time}"
        for paper, room, time in sittings
        for each in writers
    ]
    (stick / "candidates.csv").write_text("\n".join([CANDIDATES.splitlines()[0], *rows]))
    box.do("Menu", "Sittings", "Import a candidate list")
    box.pick(list="candidates.csv")
    box.do("Preview")
    box.see("nothing has changed yet")


def sign_at_the_door(box, writer, number, *answer):
    box.camera.lay(slip(writer, number, number))
    box.see(*answer)


def back_up(box):
    box.do("Menu", "Backup")
    box.fill(passphrase=PASSPHRASE, again=PASSPHRASE)
    box.do("Back up to STICK")
    box.see(SAFE)


def test_a_university_starts_with_nobody_enrolled_and_its_own_sheets(new_box, stick):
    hall, writers, absentee, declines = new_box("hall"), range(1, 6), 4, 5
    set_up(hall, "Exam hall")
    hall.picture("menu")
    hall.do("Status", "Check the clock", "That is right", "Test capture")
    hall.camera.lay(slip(20))
    hall.see("A signature was found")

    hall.sticks.append(stick)
    sittings = ("Mathematics", "North hall", "09:00"), ("Physics", "North hall", "14:00")
    import_candidates(hall, stick, writers, *sittings)
    hall.picture("candidates")
    go_ahead(hall)

    hall.sign_in("operator1")
    hall.do("Sittings", "Mathematics", "Readiness")
    hall.see("5 of 5 will be flagged")
    rng = np.random.default_rng(0)
    rows = [(id_of(each), None if each == absentee else Writer(each).sign(0), True) for each in writers]
    style = sign_in.SheetStyle(sign_in.USUAL.columns, row_height=18, tallest=1, has_small_table=False)
    page = scenes.scanned(sign_in.sheet(rows, style, rng, Writer(20).sign(0)), rng)
    hall.do("Sheets", "Read signed sheets")
    hall.camera.lay(page)
    hall.do("Look and save")
    hall.see(f"Unsigned Synthetic Writer {absentee}")
    hall.picture("sheet")
    hall.do("Save this page")
    hall.see("The page is saved")

    hall.do("Newcomers")
    newcomers = [each for each in writers if each not in (absentee, declines)]
    hall.do(*(f"A{each} ·" for each in reversed(newcomers)))
    hall.picture("newcomers")
    hall.do("Agreed in person")
    hall.see("To be enrolled when the sitting is closed: 3.")
    hall.do("Register")
    hall.see("Synthetic Writer 1")
    hall.picture("register")
    hall.do("1 Flagged", f"Synthetic Writer {declines}", "Review", "Accept", "Photo ID seen")
    hall.see("Accepted by operator1")
    hall.do("Register", "1 Absent")
    hall.see(f"Synthetic Writer {absentee}")
    hall.do("Close", "Close the sitting")
    hall.see("Closed by operator1", "Candidates enrolled: 3.")
    hall.do("PDF to sign")
    hall.see("Saved as")
    [register] = stick.glob("*.pdf")
    assert "4 present, 0 flagged and 1 absent" in " ".join(text_in(register.read_bytes()).split())
    assert [person.person_id for person in hall.base.people()] == list(map(id_of, newcomers))

    hall.do("Menu", "Sittings", "Physics", "Start check-in", "Sign out")
    hall.see("Show your signature")
    sign_at_the_door(hall, 2, 10, "Seat A2", "Synthetic Writer 2")
    hall.picture("door")
    hall.do("Next person", "Type my ID first", *id_of(absentee), "OK")
    sign_at_the_door(hall, absentee, 11, "Sign once more")
    sign_at_the_door(hall, absentee, 12, "Checked in", f"Seat A{absentee}")

    hall.sign_in("admin1")
    back_up(hall)
    hall.picture("backup")
    spare = new_box("spare")
    spare.sticks.append(stick)
    spare.unlock()
    spare.do("Restore from a backup")
    spare.fill(its_passphrase=PASSPHRASE)
    spare.do("Restore it")
    spare.see("This device is restored")
    spare.sign_in("operator1")
    spare.do("Sittings", "Physics")
    spare.browser.press("1 Present")
    spare.see("Synthetic Writer 2")


def check_slip(box, account, reference, amount, *signatures):
    box.do("Menu", "Check a slip")
    box.fill(account=account, reference=reference, amount=amount)
    box.camera.lay(photograph(one_above_another(list(signatures)), int(reference)))
    box.see("The paper is in place.")
    box.do("Check")


def doubted(box, person_id, signatures):
    """The first that is well within review, whichever that is for today's matcher."""
    return next(
        each for each in signatures if box.base.verify(person_id, photograph(each)).band == "moderate"
    )


def test_a_branch_starts_with_a_box_of_old_cards(new_box, stick):
    branch, design = new_box("branch"), cards.design(cards.PRINTED)
    holders = {"400101": 3, "400202": 2, "400303": 1}
    first, *rest = (Image.fromarray(cards.card_of(cards.PRINTED, *each)) for each in holders.items())
    first.save(stick / "cards.pdf", resolution=150, save_all=True, append_images=rest)
    (stick / "names.csv").write_text(f"{NAMES}400303,Synthetic Writer 3\n")
    (stick / "mandates.csv").write_text(f"{MANDATES}3003,400303,any one,,\n")
    set_up(branch, "Branch counter")
    branch.sticks.append(stick)

    branch.do("Import", "Papers", "Add a paper")
    branch.camera.lay(cards.sample_of(cards.PRINTED))
    for area in design.areas:
        branch.browser.drag_over(area)
    branch.do("Number")
    branch.browser.drag_over(design.area(design.number))
    branch.picture("paper")
    branch.do("Continue")
    branch.fill(name="Signature card")
    branch.do("Save", "Cards")
    branch.pick(pictures="cards.pdf", roster="names.csv")
    branch.do("Preview", "Contact sheet")
    branch.see("Synthetic Writer 3")
    branch.picture("contact-sheet")
    branch.do("Done", "Record that they have all agreed in writing")
    go_ahead(branch)
    enrolled = {each.person_id: each.specimens - each.held for each in branch.base.people()}
    assert enrolled == dict.fromkeys(holders, len(design.areas))

    branch.do("Menu", "Accounts", "Import")
    branch.pick(file="mandates.csv")
    branch.do("Preview")
    go_ahead(branch)
    branch.do("Second approval")
    branch.fill(amount="2000")
    branch.do("Save")

    branch.sign_in("operator1")
    check_slip(branch, "2002", "101", "750", Writer(3).sign(10), Writer(2).sign(10))
    branch.see("Mandate met")
    branch.picture("slip")
    branch.do("Pass")
    branch.see("101 is passed for 750.00.")
    check_slip(branch, "1001", "102", "120", doubted(branch, "400101", map(Writer(3).imitate, range(30))))
    branch.see("Needs review")
    branch.do("[href*='/review/']")
    branch.see("Differences")
    branch.picture("review")
    branch.do("Reject", "No other proof", "Refuse", "Record the refusal")
    branch.see("102, for 120.00, is refused.")
    changed = (in_old_hand(Writer(1).sign(number)) for number in range(10, 40))
    check_slip(branch, "3003", "103", "40", doubted(branch, "400303", changed))
    branch.see("Needs review")
    branch.do("[href*='/review/']", "Accept", "Photo ID seen")
    branch.fill(second_name="admin1", second_password=PASSWORD)
    branch.do("Pass")
    branch.see("103 is passed for 40.00.")

    branch.do("Menu", "End of day", "Undecided only")
    branch.see("No slip is undecided.", "790.00")
    branch.do("All slips")
    branch.see("103")
    branch.picture("end-of-day")
    branch.do("PDF")
    branch.see("Saved as")
    [report] = set(stick.glob("*.pdf")) - {stick / "cards.pdf"}
    assert "790.00" in text_in(report.read_bytes())
    branch.sign_in("admin1")
    branch.do("Proposed specimens", "Tick all", "Confirm")
    branch.see("Kept as specimens: 1 of 1.")
    assert branch.base.specimens("400303")[-1].origin == "vouched"


def enrol(box, writer):
    box.do("Menu", "Enrol")
    box.fill(person_id=id_of(writer), name=f"Synthetic Writer {writer}")
    box.do("Continue")
    for number in range(3):
        box.see("Step 2 of 3")
        box.camera.lay(slip(writer, number, number))
        box.browser.ask("document.querySelectorAll('.slots img').length == arguments[0]", number + 1)
    box.do("Continue", "Agreed in person", "Save 3 signatures")
    box.see("3 signatures are saved.")


def test_an_admin_keeps_three_devices_in_step(new_box, stick):
    office, north, south = boxes = [new_box(name) for name in ("office", "north", "south")]
    halls = {"North hall": north, "South hall": south}

    def carry_to(box, name):
        for each in boxes:
            each.sticks.clear()
        if name:
            box.sign_in(name)
        box.sticks.append(stick)

    set_up(office, "Exam hall")
    enrol(office, 1)
    office.sticks.append(stick)
    import_candidates(office, stick, [1, 2], ("Physics", "North hall", "14:00"))
    go_ahead(office)
    office.do("Menu", "Fleet", "Start a new fleet")
    office.fill(name="Office")
    office.do("Start it here")
    for name in ("admin1", "operator1"):
        office.do("Menu", "Staff accounts", name, "Use it on every device of the fleet")
    for name in halls:
        office.do("Menu", "Fleet", "Prepare a set-up stick")
        office.fill(new_name=name, passphrase=PASSPHRASE, again=PASSPHRASE)
        office.do("Prepare STICK")
        office.see(SAFE)

    for name, hall in halls.items():
        carry_to(hall, None)
        hall.unlock()
        hall.do("Use a set-up stick")
        hall.browser.choose("This device is", name)
        hall.fill(its_passphrase=PASSPHRASE)
        hall.do("Set it up")
        hall.see("This device is set up")
        assert [person.person_id for person in hall.base.people()] == [id_of(1)]

    south.sticks.clear()
    south.sign_in("operator1")
    enrol(south, 2)
    north.sign_in("operator1")
    north.do("Sittings", "Physics", "Start check-in", "Sign out", "Type my ID first", *id_of(1), "OK")
    sign_at_the_door(north, 3, 10, "Sign once more")

    for _round in range(2):
        for hall in halls.values():
            carry_to(hall, "operator1")
            hall.see(SAFE)
        carry_to(office, "admin1")
        office.do("Fleet", "Sync with STICK", "Sync now")
        office.see(SAFE)
    for box in boxes:
        assert [person.person_id for person in box.base.people()] == [id_of(1), id_of(2)]
    office.do("Menu", "Review")
    office.see("Synthetic Writer 1", "North hall")
    back_up(office)
    office.do("Menu", "Fleet")
    office.see("Office", *halls)
    assert "What to do next" not in office.browser.text
    office.picture("fleet")
