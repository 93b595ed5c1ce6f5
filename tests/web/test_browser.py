"""The whole path: Chromium, the kiosk behind waitress, the daemon, and the case base."""

import os
import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.common import WebDriverException

from capture.rig import command, until
from sigedge.imaging.decoding import encode_png, read_grey
from sigedge.synthetic import Writer
from sigedge_web.demo.paper import lay
from web.signers import first_decided

# A result clears itself, so the page keeps a note of it for a test that is slow to look.
NOTE_RESULTS = """addEventListener("DOMContentLoaded", () => {
    if (document.body.matches(".result")) sessionStorage.result = document.querySelector("main").innerText;
})"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (chromium and (driver := shutil.which("chromedriver"))):
        pytest.skip("chromium and chromedriver are not both on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.add_argument("--headless")
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        screen = {"width": 800, "height": 480, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": NOTE_RESULTS})
        yield browser


class Kiosk:
    def __init__(self, browser, home, paper, processes):
        self.browser, self.home, self.paper, self._processes = browser, home, paper, processes
        self.address = "http://127.0.0.1:0"

    def start_daemon(self):
        self.daemon = self._start("capture", f"--source=replay:{self.paper}")

    def start_server(self):
        self.server = self._start("serve", "--port", urlsplit(self.address).port)
        self.address = next(word for word in self.server.stdout.readline().split() if "//" in word)

    def ask(self, expression):
        """Waits for a true value. Pages come and go by themselves, so one may vanish under the question."""

        def answer():
            try:
                return self.browser.execute_script(f"return {expression}")
            except WebDriverException:
                return None

        return until(answer)

    def find(self, selector):
        return self.ask(f"document.readyState == 'complete' && document.querySelector({selector!r})")

    def enrol(self, person_id, name, frames):
        self.browser.get(self.address)
        self.find("header a").click()
        self.find("[name=person_id]").send_keys(person_id, "\t", name, "\n")
        for count, frame in enumerate(frames, start=1):
            self.find("#preview.live")
            lay(frame, self.paper)
            self.find(f".tally[aria-label^='{count} of']")
        self.find("#save button").click()
        assert self.find(".card h1").text == name

    def result_of(self, presenting):
        self.browser.get(self.address)
        self.browser.execute_script("sessionStorage.clear()")
        presenting()
        return self.ask("sessionStorage.result")

    def _start(self, *arguments):
        return self._processes.enter_context(command("--home", self.home, *arguments))


@pytest.fixture
def kiosk(browser, home, tmp_path):
    with ExitStack() as processes:
        kiosk = Kiosk(browser, home, tmp_path / "paper.png", processes)
        kiosk.start_daemon()
        kiosk.start_server()
        browser.get(kiosk.address)
        kiosk.find("[data-state=waiting]")
        yield kiosk
        browser.get("about:blank")


def synthetic(request):
    return [[Writer(seed).sign(number) for number in range(20)] for seed in range(1, 5)]


def utsig(request):
    writers = sorted((request.getfixturevalue("real_data") / "utsig").iterdir())[:4]
    return [[read_grey(path) for path in sorted((writer / "genuine").iterdir())] for writer in writers]


@pytest.mark.parametrize("signatures", [synthetic, utsig])
def test_three_writers_are_enrolled_one_is_named_and_a_fourth_is_not(request, base, signatures):
    *enrolled, stranger = signatures(request)
    kiosk = request.getfixturevalue("kiosk")
    for number, writer in enumerate(enrolled, start=1):
        kiosk.enrol(f"{number:04}", f"Writer {number}", writer[:4])
    assert [person.specimens for person in base.people()] == [4, 4, 4]

    fresh = first_decided(base, enrolled[1][4:], "match", person_id="0002")
    assert "Writer 2" in kiosk.result_of(lambda: lay(fresh, kiosk.paper))

    result = kiosk.result_of(lambda: lay(stranger[0], kiosk.paper))
    assert "Please see staff" in result
    assert "Writer" not in result
    assert not [entry for entry in kiosk.browser.get_log("browser") if entry["source"] != "network"]


def test_the_button_and_an_upload_work_and_a_result_gives_way(kiosk, tmp_path):
    assert "Try again" in kiosk.result_of(lambda: kiosk.find("#capture button").click())
    upload = tmp_path / "upload.png"
    upload.write_bytes(encode_png(Writer(1).sign(0)))

    assert "Please see staff" in kiosk.result_of(lambda: kiosk.find("[name=picture]").send_keys(str(upload)))
    kiosk.browser.refresh()
    assert kiosk.find("h1").text == "Show your signature"


def test_the_screen_reports_and_outlives_a_restart_of_either_side(kiosk):
    kiosk.daemon.kill()
    kiosk.ask("advice.textContent == 'The capture service is not running.'")
    kiosk.start_daemon()
    kiosk.find("[data-state=waiting]")
    kiosk.server.kill()
    kiosk.ask("advice.textContent.startsWith('The kiosk is not responding')")
    kiosk.start_server()
    kiosk.find("[data-state=waiting]")
    lay(Writer(1).sign(0), kiosk.paper)
    assert "Please see staff" in kiosk.ask("sessionStorage.result")
