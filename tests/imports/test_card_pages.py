"""Cards at the kiosk: drawing the layout, the contact sheet, feeding, and IDs that nobody types."""

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from sigedge import settings
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer
from support import cards, scenes
from support.cards import BARCODED, PRINTED, card_of, layout_of
from support.imports import ADMIN, ImportPages, figures

CARDS = "/staff/import/cards"


def draw(browser, area):
    if browser.hand == "keyboard":
        browser.press("Add a box")
        left, top, right, bottom = map(round, area.edges)
        keys = ActionChains(browser.chromium, duration=0)
        keys.send_keys(
            Keys.ARROW_LEFT * 35, Keys.ARROW_UP * 40, Keys.ARROW_RIGHT * left, Keys.ARROW_DOWN * top
        )
        across, down = right - left - 30, bottom - top - 20
        keys.key_down(Keys.SHIFT).send_keys(Keys.ARROW_RIGHT * across, Keys.ARROW_LEFT * -across)
        keys.send_keys(Keys.ARROW_DOWN * down, Keys.ARROW_UP * -down).key_up(Keys.SHIFT).perform()
        return
    browser.drag_over(area)


def test_an_admin_draws_a_layout_looks_through_the_cuts_and_undoes_the_import(
    base, accounts, browser, tmp_path
):
    design = cards.design(PRINTED)
    (sample := tmp_path / "sample.png").write_bytes(encode_png(cards.sample_of(PRINTED)))
    (card := tmp_path / "card.png").write_bytes(encode_png(card_of(PRINTED, "400101", 1)))
    browser.sign_in("admin1")
    browser.open(CARDS)
    browser.press("Add a paper")
    browser.press("Use a file")
    browser.upload("Picture", sample)
    browser.press("Send")
    for area in design.areas[:2]:
        draw(browser, area)
    browser.press("Number")
    draw(browser, design.area(design.number))
    browser.audit("layout-drawing")
    browser.press("Continue")
    browser.see("This paper was filled in")
    browser.type("Name", "Card")
    browser.audit("layout-kept")
    browser.press("Save")
    browser.see("2 signatures, 1 number")
    for drawn, meant in zip(base.layouts.get("Card").areas, design.areas, strict=False):
        assert drawn.edges == pytest.approx(meant.edges, abs=1)

    browser.press("Cards")
    browser.upload("The cards", card)
    browser.audit("cards-choose")
    browser.press("Preview")
    browser.see("nothing has changed yet")
    browser.audit("cards-preview")
    browser.press("Contact sheet")
    browser.see("400101, which is on no list")
    browser.audit("cards-contact-sheet")
    browser.ask(
        "[...document.querySelectorAll('.holder img')].filter((each) => each.naturalWidth).length == 3"
    )
    browser.type("ID for", "A1")
    browser.press("Done")
    browser.see("2 specimens to add")
    assert base.people() == []
    browser.press("Import these")
    browser.see("The import is finished.")
    assert base.person("A1").specimens == 2
    browser.press("Close")
    browser.press("[href*='intakes/']")
    browser.audit("cards-undo")
    browser.press("Undo it")
    browser.see("Removed 1 person.")
    assert base.people() == []


def test_a_stack_is_fed_and_other_paper_is_turned_away(base, staff):
    base.layouts.add("Card", layout_of(BARCODED))
    pages, feed = ImportPages(admin := staff("admin"), CARDS), f"{CARDS}/feed?layout=Card"
    assert "0 cards so far" in admin.post(CARDS, feed="", layout="Card").text
    assert "does not look like the chosen form" in admin.post(feed, Writer(1).sign(0)).text
    assert "1 card so far" in admin.post(feed, card_of(BARCODED, "7003", 1)).text
    admin.post(feed, preview="")
    assert figures(pages.look()) == {"Cards": 1, "New people": 1, "New specimens": 4}
    assert staff("supervisor").get(f"{CARDS}/contact-sheet").status_code == 403
    pages.press("go-ahead")
    assert base.person("7003").specimens == 4
    assert "0 cards so far" in admin.get(f"{CARDS}/feed", layout="Card").text


def test_a_card_fills_in_the_id_and_the_signatures_of_an_enrolment(base, staff):
    base.layouts.add("Card", layout_of(PRINTED))
    clerk, card = staff(), card_of(PRINTED, "400101", 1)
    page = clerk.post("/staff/enrol/from-card", card).text
    assert 'name="person_id" value="400101"' in page
    assert "Compare it with the card" in page
    draft = clerk.post("/staff/enrol", person_id="400101").request.path
    assert clerk.post(draft, card).text.count(f'src="{draft}/') == 3
    assert "No ID could be read" in clerk.post("/staff/enrol/from-card", Writer(1).sign(0)).text


def test_enrol_takes_a_coded_id_but_not_print_that_no_list_confirms(base, run, tmp_path):
    for seed, number in ((BARCODED, "7003"), (PRINTED, "400101")):
        base.layouts.add(number, layout_of(seed))
        (tmp_path / f"{seed}.png").write_bytes(encode_png(card_of(seed, number, 1)))
    assert (
        "7003: 4 specimens added"
        in run("enrol", "-", tmp_path / f"{BARCODED}.png", "--layout", "7003").stdout
    )
    refused = run("enrol", "-", tmp_path / f"{PRINTED}.png", "--layout", "400101", status=1)
    assert "reads 400101, which is on no list" in refused.stderr


def test_enrol_uses_the_layout_that_fits_without_being_told(base, run, tmp_path):
    base.layouts.add("Card", layout_of(BARCODED))
    (card := tmp_path / "card.png").write_bytes(encode_png(card_of(BARCODED, "7003", 1)))
    (plain := tmp_path / "plain.png").write_bytes(encode_png(Writer(1).sign(7)))
    assert "5 specimens added" in run("enrol", "7003", card, plain).stdout


def test_a_code_on_a_slip_says_whom_to_check_it_against(base, staff, visitor, camera):
    for writer in (1, 2):
        base.enrol(f"700{writer}", [Writer(writer).sign(number) for number in range(3)])
    paper = scenes.inked(scenes.blank(), cards.design(BARCODED).coded("7002"), scenes.BLACK, (200, 60))
    slip = scenes.scanned(scenes.signed(paper, Writer(1).sign(5)), np.random.default_rng(0))
    camera.present(slip)
    assert "7001" not in visitor.post("/check").text
    [check] = staff().get("/staff/review").text.split("row-link")[1:]
    assert "7002" in check
    settings.change(base, ADMIN, {"paper-ids": "off"})
    assert "7002" not in staff().post("/staff/check", slip).text
