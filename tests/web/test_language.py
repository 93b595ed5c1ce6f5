import pytest

import translations
from sigedge import settings
from sigedge.language import CATALOGUES
from sigedge.staff.roles import Role, Staff
from sigedge_web import language
from sigedge_web.demo.paper import photograph

NAME = "نویسندهٔ ساختگی 1"


def speak(base, code):
    settings.change(base, {"language": code}, Staff("admin1", Role.ADMIN))


def test_every_public_catalogue_is_complete():
    """When it fails, run scripts/translations.py and fill the gaps."""
    wanted = translations.template("public")
    assert {"Show your signature", "The camera is in use by another program."} <= {each.id for each in wanted}
    files = CATALOGUES.glob("*/public.po")
    gaps = {file.parent.name: translations.lacking(translations.updated(file, wanted)) for file in files}
    assert gaps == {"ar": [], "es": []}


@pytest.mark.parametrize("file", sorted(CATALOGUES.glob("*/*.po")), ids=lambda file: file.parent.name)
def test_no_translation_has_lost_its_text(file):
    """Moving text, or dropping its mark, would leave it in English with no other sign."""
    assert list(translations.updated(file, translations.template(file.stem)).obsolete) == []


def test_the_librarys_advice_is_translated_and_staff_pages_stay_english(base, visitor, staff, feed):
    speak(base, "es")
    feed(photograph(None))
    assert "No se ha encontrado ninguna firma." in visitor.post("/check").text
    assert '<html lang="en"' in staff().get("/staff").text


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
