"""Drive Chromium as a person would: with a finger, or with the keyboard alone."""

import os
import shutil
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

from selenium import webdriver
from selenium.common import StaleElementReferenceException, WebDriverException
from selenium.webdriver import ActionChains, Keys

from support.client import PASSWORD
from support.rig import until

AXE = files("selenium_axe_python") / "axe-core" / "axe.min.js"
_CUT_OFF = Path(__file__).with_name("cut_off.js").read_text()
SMALL, LARGE = (800, 480), (1920, 1080)
WALKS = [("touch", SMALL), ("keyboard", LARGE)]
OTHER_WALKS = [("touch", LARGE), ("keyboard", SMALL)]
FINGER = 44  # CSS pixels
_MOST_TABS = 150
_PATIENCE = 20  # seconds
_IS_SETTLED = "document.readyState == 'complete' && !document.body.matches('.busy')"
_IS_DRAWN = """[...document.images].every((image) => image.complete || image.id == "preview"
    || (image.loading == "lazy" && !image.checkVisibility()))"""
_SKIPS = "document.activeElement.matches('.skip') && !!arguments[0].closest('main')"
_HELPERS = """
const words = (element) => (element.ariaLabel || element.labels?.[0]?.innerText || element.innerText || "")
    .replace(/\\s+/g, " ").trim();
window.control = (wanted) => {
    const all = [...document.querySelectorAll("a, button, summary, input, select, textarea")]
        .filter((each) => each.checkVisibility());
    const main = all.filter((each) => each.closest("main"));
    if (/^[#.[]/.test(wanted)) return all.find((each) => each.matches(wanted));
    return [main, all].flatMap((among) => [
        among.find((each) => words(each) === wanted), among.find((each) => words(each).startsWith(wanted)),
    ]).find(Boolean);
};
window.target = (element) => {
    const area = element.matches(".row-link") ? element.closest("tr") : element.closest(".choice") ?? element;
    area.scrollIntoView({block: "nearest", inline: "nearest"});
    const box = area.getBoundingClientRect(), own = element.getBoundingClientRect();
    const [x, y] = [own.x + own.width / 2, box.y + box.height / 2];
    return [x, y, Math.min(box.width, box.height), area.contains(document.elementFromPoint(x, y))];
};
"""
_AUDIT = """axe.run({resultTypes: ["violations"]}).then(({violations}) => arguments[0](violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes.map(({html}) => html).join(" ")}`)))"""
_TOO_WIDE = """return [document.documentElement, ...document.querySelectorAll("main")]
    .some((part) => part.scrollWidth > part.clientWidth + 1)"""


def start_chromium():
    chromium, driver = (
        shutil.which("chromium") or shutil.which("chromium-browser"),
        shutil.which("chromedriver"),
    )
    assert chromium, "chromium is not on PATH: scripts/test brings it"
    assert driver, "chromedriver is not on PATH: scripts/test brings it"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ("--headless", "--disable-dev-shm-usage", "--disable-gpu", "--force-prefers-reduced-motion"):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--no-sandbox")  # which takes root to install. It opens only the kiosk's pages.
    chromium = webdriver.Chrome(options, webdriver.ChromeService(driver))
    chromium.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": _HELPERS})
    return chromium


class Browser:
    """A control is named by the words that it starts with, or by a selector that starts with # . or [."""

    def __init__(self, chromium, address, hand="touch", size=SMALL):
        self.chromium, self.address, self.hand, self.size = chromium, address, hand, size
        screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        chromium.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        chromium.execute_cdp_cmd("Network.clearBrowserCookies", {})

    def open(self, path):
        self.chromium.get(self.address + path)

    def sign_in(self, name, password=PASSWORD):
        self.open("/staff/sign-in")
        self.type("Name", name)
        self.type("Password", password)
        self.press("Sign in")
        self.see("Signed in as")

    def press(self, control):
        """A link, a button, a summary, a radio button or a check box."""
        element = self._control(control)
        if self.hand == "touch":
            try:
                self._tap(element, control)
            except StaleElementReferenceException:  # a live part of the page has just been replaced
                self._tap(self._control(control), control)
        elif element.get_attribute("type") == "radio":
            self._tab_to(element, "document.activeElement.name == arguments[0].name")
            self._repeat(Keys.ARROW_DOWN, element, "document.activeElement == arguments[0]")
            self.keys(Keys.SPACE)
        else:
            self._tab_to(element)
            self.keys(Keys.SPACE if element.get_attribute("type") == "checkbox" else Keys.ENTER)

    def type(self, field, text):
        """Replaces what the field holds."""
        element = self._control(field)
        self._tap(element, field) if self.hand == "touch" else self._tab_to(element)
        self.chromium.execute_script("arguments[0].select()", element)
        self.keys(text or Keys.BACKSPACE)

    def choose(self, field, option):
        """In a drop-down list, whose popup is the browser's own."""
        element = self._control(field)
        self._reach(element, field) if self.hand == "touch" else self._tab_to(element)
        element.send_keys(option)

    def upload(self, field, *paths):
        self._control(field).send_keys("\n".join(map(str, paths)))

    def pinch(self, middle, *spans):
        """Two fingers, side by side, go from the first span to the last."""
        x, y = middle
        for at, span in enumerate(spans):
            points = [{"x": x + side * span / 2, "y": y, "id": side + 1} for side in (-1, 1)]
            touch = {"type": "touchMove" if at else "touchStart", "touchPoints": points}
            self.chromium.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        self.chromium.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def drag(self, start, end):
        """With one finger."""
        for kind, points in (("Start", [start]), ("Move", [end]), ("End", [])):
            touch = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y} for x, y in points]}
            self.chromium.execute_cdp_cmd("Input.dispatchTouchEvent", touch)

    def drag_over(self, area):
        """On the page where a layout is drawn."""
        paper = self.ask("document.images[0].complete && paper.getBoundingClientRect()")
        left, top, right, bottom = area.edges
        corners = [
            (paper["x"] + paper["width"] * x / 100, paper["y"] + paper["height"] * y / 100)
            for x, y in ((left, top), (right, bottom))
        ]
        self.drag(*corners)

    def keys(self, *keys):
        ActionChains(self.chromium, duration=0).send_keys(*keys).perform()

    def ask(self, expression, *arguments):
        """Waits for a true value. Pages come and go by themselves, so one may vanish under the question."""
        script = f"return {_IS_SETTLED} && ({expression})"

        def answer():
            with suppress(WebDriverException):
                return self.chromium.execute_script(script, *arguments)

        try:
            return until(answer, _PATIENCE)
        except AssertionError:
            raise AssertionError(f"never true: {expression} {arguments}\n{self.text}") from None

    def wait_for_pictures(self):
        self.ask(_IS_DRAWN)

    def see(self, words):
        self.ask("document.body.innerText.includes(arguments[0])", words)

    @property
    def text(self):
        return self.chromium.execute_script("return document.body.innerText")

    def audit(self, name):
        """No serious axe-core finding, and nothing cut off."""
        if (self.hand, self.size) not in WALKS:  # one of those passes the same pages at this size
            return
        assert self.cut_off(name) == [], name
        if not self.chromium.execute_script("return 'axe' in window"):
            self.chromium.execute_cdp_cmd("Runtime.evaluate", {"expression": AXE.read_text()})
        assert self.chromium.execute_async_script(_AUDIT) == []

    def cut_off(self, name):
        """What needs scrolling to, but should not. SIGEDGE_SCREENSHOTS names a folder for the pictures."""
        self.ask(_IS_DRAWN)
        if folder := os.environ.get("SIGEDGE_SCREENSHOTS"):
            self.chromium.save_screenshot(Path(folder, f"{name}-{self.size[0]}.png"))
        found = self.chromium.execute_script(f"{_CUT_OFF}; return atFirst()") if self.size == SMALL else []
        return found + ["it scrolls sideways"] * self.chromium.execute_script(_TOO_WIDE)

    def cut_off_while_typing(self):
        """It unfolds the page, and calls up the on-screen keyboard on each field."""
        return self.chromium.execute_async_script(f"{_CUT_OFF}; whileTyping().then(arguments[0])")

    def _control(self, wanted):
        return self.ask("control(arguments[0])", wanted)

    def _reach(self, element, name):
        x, y, side, is_on_top = self.chromium.execute_script("return target(arguments[0])", element)
        assert side >= FINGER - 0.5, f"{name} is {side:.0f} pixels across, too small for a finger"
        assert is_on_top, f"{name} is covered"
        return {"x": x, "y": y, "button": "left", "clickCount": 1}

    def _tap(self, element, name):
        point = self._reach(element, name)
        for kind in ("mousePressed", "mouseReleased"):
            self.chromium.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, **point})

    def _tab_to(self, element, condition="document.activeElement == arguments[0]"):
        self._repeat(Keys.TAB, element, condition)

    def _repeat(self, key, element, condition):
        for _ in range(_MOST_TABS):
            is_there, skips = self.chromium.execute_script(f"return [{condition}, {_SKIPS}]", element)
            if is_there:
                return
            self.keys(Keys.ENTER if skips else key)
        raise AssertionError(f"the keyboard cannot reach {element.get_attribute('outerHTML')}")
