import os
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

from sigedge import settings
from sigedge.counter.wording import in_words
from sigedge.language import CATALOGUES, catalogue, written_day
from sigedge.roles import Role, Staff
from sigedge.tasks import Runner
from sigedge_web import language
from sigedge_web.demo.paper import photograph

ROOT = Path(__file__).parents[2]
NAME = "نویسندهٔ ساختگی 1"


def speak(base, code):
    settings.change(base, Staff("admin1", Role.ADMIN), {"language": code})


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    """What scripts/translations.py says of a copy of the checkout, and the catalogues that it leaves."""
    copy = tmp_path_factory.mktemp("checkout")
    for folder in "scripts", "sigedge", "web":
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    command, environment = [sys.executable, "scripts/translations.py"], {**os.environ, "PYTHONPATH": "."}
    return subprocess.check_output(
        command, cwd=copy, env=environment, text=True
    ), copy / "sigedge/translations"


def texts_in(file):
    with file.open("rb") as source:
        return {message.id for message in read_po(source)}


def test_every_catalogue_is_complete(updated):
    """When it fails, run scripts/translations.py and fill the gaps."""
    said, catalogues = updated
    wanted = texts_in(catalogues / "es/public.po")
    assert {"Show your signature", "The camera is in use by another program."} <= wanted
    complete = {f"{code}/{pages}": "0" for code in ("ar", "es", "fr", "hi") for pages in ("public", "staff")}
    assert dict(re.findall(r"(\w+/\w+).po: (\d+) of", said)) == complete


@pytest.mark.parametrize(
    "file", sorted(CATALOGUES.glob("*/*.po")), ids=lambda file: file.parent.name + file.stem
)
def test_no_translation_has_lost_its_text(file, updated):
    """Moving text, or dropping its mark, would leave it in English with no other sign."""
    assert texts_in(file) <= texts_in(updated[1] / file.relative_to(CATALOGUES))


def test_the_librarys_advice_and_the_staff_pages_are_translated(base, visitor, staff, feed):
    speak(base, "es")
    feed(photograph(None))
    assert "No se ha encontrado ninguna firma." in visitor.post("/check").text
    assert '<html lang="es"' in staff().get("/staff").text


def test_an_error_ends_with_the_full_stop_of_its_language(base, staff):
    speak(base, "hi")
    assert re.search("कारण[^<.]*।", staff().post("/staff/check/other-means", person_id="0042").text)


@pytest.fixture
def staff_catalogue(tmp_path, monkeypatch):
    (tmp_path / "ar").mkdir()
    (tmp_path / "ar" / "public.po").write_bytes((CATALOGUES / "ar" / "public.po").read_bytes())
    (tmp_path / "ar" / "staff.po").write_text('msgid "a reason is needed"\nmsgstr "السبب مطلوب."\n')
    monkeypatch.setattr(language, "CATALOGUES", tmp_path)
    language.loaded.cache_clear()
    yield
    language.loaded.cache_clear()


def test_a_staff_catalogue_turns_the_staff_pages_and_their_errors(base, staff, staff_catalogue):
    speak(base, "ar")
    page = staff().post("/staff/check/other-means", person_id="0042").text
    assert '<html lang="ar" dir="rtl"' in page
    assert "السبب مطلوب." in page


def test_an_error_with_values_is_translated_whole_even_in_long_work(base, tmp_path, staff_catalogue):
    def work(own, _progress):
        own.person("0042")

    (tmp_path / "ar" / "staff.po").write_text(
        'msgid "nobody is enrolled with the ID %(id)r"\nmsgstr "%(id)r؟"\n'
    )
    token = catalogue.set(lambda: language.loaded("ar", "staff").texts)
    task = Runner().start("work", base, work)
    catalogue.reset(token)
    task.wait()
    assert language.sentence(task.error) == "'0042'؟"


def test_a_mandate_and_its_dates_are_in_the_screens_language():
    token = catalogue.set(lambda: language.loaded("fr", "staff").texts)
    words = in_words("2 of 3"), written_day(date(2031, 8, 25))
    catalogue.reset(token)
    assert words == ("2 sur 3", "25 août 2031")
    scope = "over 500.00, up to 1,000.00; from 2020-01-01 until 2030-12-31"
    assert in_words(scope) == scope


def test_an_open_screen_turns_right_to_left(base, signer, slips, camera, one_browser):
    base.rename("ID-7301", NAME)
    one_browser.open("/")
    speak(base, "ar")
    one_browser.see("ضع الورقة الموقّعة تحت الكاميرا.")
    one_browser.ask("document.querySelector('h1').getBoundingClientRect().right < innerWidth / 2")
    one_browser.audit("arabic-start")
    camera.lay(slips.own)
    one_browser.see(NAME)
    one_browser.audit("arabic-match")
