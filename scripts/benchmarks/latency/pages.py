"""The kiosk: each of its pages, the public screen in Chromium, and checks beside an import."""

import html
import itertools
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import date, timedelta
from functools import partial
from statistics import median
from urllib.parse import parse_qs, urlsplit

from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait
from werkzeug.test import TestResponse

from benchmarks.latency.timing import Plan, Timing
from sigedge import CaseBase
from sigedge.capture.client import CaptureClient
from sigedge.imaging.decoding import encode_png
from sigedge.progress import silently
from sigedge.synthetic import Writer
from sigedge_web import create_app
from sigedge_web.demo.jobs import CONTENT
from sigedge_web.demo.paper import enrol_people, photograph
from support import processes
from support.browser import Browser, start_chromium
from support.client import Client
from support.pages import Page
from support.processes import Site

PAGE_TARGET, SCREEN_TARGET = 0.2, 0.5  # seconds
_LINKS = re.compile(r'(?:href|src|data-preview|data-pulse)="(/[^"]*)"')
_ALIKE, _REPEATS = 3, 3  # addresses of each shape, and requests for each
_DOORS = (
    "/",
    "/staff/display",
)  # they sign the staff out or turn their display, so no link to them is followed
_SOUGHT = ("0050100", "synthetic", "writer 99", "نویسنده", "ساختگي ۵۴۳", "書き手", "e", "nobody at all", "")
_PAPERS = 15  # of each kind
# The second frame callback comes once the first frame has been drawn.
_NOTE_THE_TIME = """window.shownAt = null;
new MutationObserver((_, observer) => {
    if (!answer.firstChild) return;
    observer.disconnect();
    requestAnimationFrame(() => requestAnimationFrame(() => (window.shownAt = Date.now() / 1000)));
}).observe(answer, {childList: true});"""


class Crawler(ExitStack):
    """Follows links and pictures as a browser would, and times each answer."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.base = self.enter_context(CaseBase(site.home, actor="kiosk"))
        self._app = create_app(self.base, CaptureClient(site.home))
        self._client, self._page = Client(self._app), Page("/", "")
        self._timings: dict[str, Timing] = {}  # by address
        self._seen, self._shapes = set(_DOORS), Counter[tuple[str, ...]]()

    def sign_in(self) -> None:
        self._client = Client(self._app)
        self.post("/staff/sign-in", name="admin1", password=processes.PASSWORD)

    def post(self, path: str, *pictures: object, **fields: object) -> str:
        """Returns the address that it leads to."""
        answer = self._client.post(path, *pictures, **{**self._page.hidden_for(path), **fields})
        if answer.status_code >= 400 and not answer.history:  # a search may lead to "too many people"
            raise SystemExit(f"POST {path} answered {answer.status}")
        self._page, self.address = Page(answer.request.path, answer.text), answer.request.path
        if answer.history:
            self.crawl(answer.request.full_path.rstrip("?"))
        self.crawl(*filter(self._is_new, _links(answer)))
        return str(answer.request.path)

    def get(self, path: str) -> str:
        self._page = Page(path, text := str(self._client.get(path).text))
        return text

    def crawl(self, *addresses: str) -> None:
        links = [link for address in addresses for link in _links(self._timed(address))]
        while links:
            if self._is_new(link := links.pop(0)):
                links += _links(self._timed(link))

    def slowest(self) -> list[Timing]:
        """Each route's slowest address, with the slowest route first."""
        routes = {each.work: each for each in sorted(self._timings.values(), key=lambda each: each.median)}
        return sorted(routes.values(), key=lambda each: -each.median)

    def unreached(self) -> set[str]:
        routes = {rule.endpoint for rule in self._app.url_map.iter_rules() if "GET" in (rule.methods or ())}
        return routes - {each.work for each in self._timings.values()}

    def _is_new(self, address: str) -> bool:
        return address not in self._seen and self._shapes[self._shape(address)] < _ALIKE

    def _shape(self, address: str) -> tuple[str, ...]:
        parts = urlsplit(address)
        return str(self._app.url_map.bind("localhost").match(parts.path)[0]), *sorted(parse_qs(parts.query))

    def _timed(self, address: str) -> TestResponse:
        self._seen.add(address)
        timing, answers = Timing(self._shape(address)[0], note=address), list[TestResponse]()
        for _ in range(_REPEATS):
            timing.add(lambda: answers.append(self._client.http.get(address, buffered=True)))
            if answers[-1].status_code != answers[0].status_code:  # some pictures are given only once
                del timing.seconds[-1], timing.cpu_seconds[-1]
        if answers[0].status_code >= 500:
            raise SystemExit(f"{address} answered {answers[0].status}")
        if answers[0].status_code == 200 or address in _DOORS:  # a refusal or a redirect is not the page
            self._shapes[self._shape(address)] += 1
            self._timings[address] = max(
                timing, self._timings.get(address, timing), key=lambda each: each.median
            )
        return answers[0]


def every_page(plan: Plan, site: Site) -> Iterator[Timing]:
    plan.copy_long_trail(site)
    site.start_daemon()
    with Crawler(site) as admin:
        enrol_people(admin.base, silently)
        for content in CONTENT.values():
            content.prepare(admin.base)
        admin.crawl(*_DOORS)
        admin.sign_in()
        for job, work in (
            ("general", _check_and_enrol),
            ("general", _search),
            ("exams", _hall),
            ("counter", _slips),
        ):
            site.run("settings", "job", job)
            work(admin, site)
            admin.crawl("/staff")
        yield from (timings := admin.slowest())
        print(f"\n{len(timings)} routes. Not reached: {', '.join(sorted(admin.unreached())) or 'none'}")
    _require(timings, PAGE_TARGET)


def screen(plan: Plan, site: Site) -> Iterator[Timing]:
    """From still paper to the result. The daemon replays a 1280×720 camera, and Chromium draws the answer."""
    with CaseBase(site.home) as base:
        enrol_people(base, silently)
    site.add_staff("admin1")
    site.start_daemon()
    site.start_kiosk()
    admin, chromium = site.signed_in("admin1"), site.enter_context(start_chromium())
    (public := Browser(chromium, site.address.rstrip("/"))).open("/")
    wait = WebDriverWait(chromium, 60, poll_frequency=0.6)  # seldom, to stay out of the way

    def seconds(writer: int, number: int, person_id: str = "") -> float:
        unseen = site.replayed.with_suffix(".next")
        unseen.write_bytes(encode_png(photograph(Writer(writer).sign(number), number)))
        admin.post("/staff/resume")  # or strangers would make the screen call for staff
        site.replayed.unlink(missing_ok=True)
        public.keys(Keys.ESCAPE + (person_id and person_id + Keys.ENTER))
        wait.until(
            lambda _: chromium.execute_script("return !!document.querySelector('[data-state=waiting]')")
        )
        chromium.execute_script(_NOTE_THE_TIME)
        began = time.time()
        unseen.replace(site.replayed)
        return float(wait.until(lambda _: chromium.execute_script("return window.shownAt"))) - began

    yield from (
        timings := [
            Timing("Identified", [seconds(1 + n % 6, 10 + n) for n in range(_PAPERS)]),
            Timing(
                "ID given first", [seconds(1 + n % 6, 100 + n, f"{1 + n % 6:04}") for n in range(_PAPERS)]
            ),
            Timing("A stranger", [seconds(9_000_000 + n, n) for n in range(_PAPERS)]),
        ]
    )
    _require(timings, SCREEN_TARGET)


def checks_during_an_import(plan: Plan, site: Site) -> Iterator[Timing]:
    """A clerk has a camera's frame identified twice a second, while an admin imports a zip."""
    people = plan.people // 50
    zipped = processes.intake(range(1, people + 1), specimens=3)
    frame = encode_png(photograph(Writer(0).sign(9)))
    with CaseBase(site.home) as base:
        base.enrol("visitor", map(Writer(0).sign, range(5)))
    for name in "admin1", "operator1":
        site.add_staff(name)
    site.start_kiosk()
    admin, clerk = site.signed_in("admin1"), site.signed_in("operator1")
    stages: dict[str, Callable[[], None]] = {
        "no import": partial(time.sleep, 5),
        f"a preview of {people:,} people": partial(processes.preview_import, admin, zipped),
        "their import": partial(processes.confirm_import, admin),
        "the same preview again": partial(processes.preview_import, admin, zipped),
        "the same import again": partial(processes.confirm_import, admin),
    }
    for stage, work in stages.items():
        timing, began = Timing(f"A check during {stage}"), time.perf_counter()
        with ThreadPoolExecutor() as threads:
            running = threads.submit(work)
            while not timing.seconds or not running.done():
                timing.add(partial(clerk.post, "/staff/check", picture=processes.upload(frame, "frame.png")))
                time.sleep(0.5)
            running.result()
        peak = processes.resident_mb(site.kiosk.pid, "VmHWM")
        yield Timing(timing.work, timing.seconds, note=f"{time.perf_counter() - began:.0f} s, {peak:.0f} MB")
    if len(site.run_json("people")) < 0.99 * people:
        raise SystemExit("the import left people out")


def _check_and_enrol(admin: Crawler, site: Site) -> None:
    """This and the next three lead to the pages that no link reaches."""
    admin.post("/staff/check", Writer(1).imitate(0), person_id="1")
    admin.post("/staff/status/capture", Writer(1).sign(9))
    admin.post("/staff/enrol", person_id="2")
    admin.post("/staff/enrol", person_id="new", name="Synthetic writer 20")
    admin.post(signatures := admin.address, *map(Writer(20).sign, range(3)))
    admin.crawl(consent := signatures.replace("signatures", "consent"))
    admin.get(consent)
    admin.post(consent, consent="in_person")
    with admin.base.changing() as changes:
        twin = changes.add_person("5", "Synthetic writer 5")
    admin.crawl(f"/staff/fleet/disputes/{twin}")


def _search(admin: Crawler, site: Site) -> None:
    for words in _SOUGHT:
        admin.post("/staff/people", words=words)
        admin.crawl("/staff/people?page=800")
        admin.post("/staff/audit", person=words)
    admin.get("/staff/people?only=renewal_due")
    admin.post("/staff/people/renewal", years="1")
    admin.crawl(
        *(f"/staff/people?only={only}" for only in ("held", "suspended", "renewal_due", "no_consent"))
    )
    early = date.today() - timedelta(days=700)
    choice = processes.found(r'name="topic"(.*?)</select>', admin.get("/staff/audit"))
    topics = re.findall(r'value="(.*?)"', choice)
    narrowings = "", "&staff=operator7", "&staff=nobody", f"&since={early}&until={early}"
    admin.crawl(
        *(f"/staff/audit?topic={topic}{more}" for topic, more in itertools.product(topics, narrowings))
    )
    admin.crawl("/staff/audit?page=39000", "/staff/audit?since=2020-01-01&page=2000")


def _hall(admin: Crawler, site: Site) -> None:
    rows = (f"{1000 + 7 * seat:07},S{seat},Physics,Great Hall,2031-06-01,09:00" for seat in range(300))
    listed = site.table("list.csv", "ID,Seat,Paper,Room,Date,Time", rows)
    admin.post("/staff/sittings/import", list=(listed.read_bytes(), listed.name))
    site.run("exam", "import", listed)
    for key in re.findall(r'href="(/staff/sittings/[0-9a-f]{32})"', admin.get("/staff/sittings")):
        admin.crawl(*(key + page for page in ("", "/readiness", "/sheets", "/reading", "/closing")))


def _slips(admin: Crawler, site: Site) -> None:
    admin.post("/staff/counter/slips", Writer(1).sign(10), account="1001", amount="20", reference="1")
    feed = admin.post("/staff/counter/batches", list=(b"Account,Amount,Reference\n1001,30,2", "list.csv"))
    admin.post(feed, Writer(1).sign(11))
    admin.post(feed.replace("/feed", "/finish"))
    admin.post("/staff/counter/accounts/import", file=(b"Account,ID,Rule\n4004,0001,any one", "list.csv"))
    admin.post("/staff/papers", Writer(1).sign(12))


def _links(answer: TestResponse) -> list[str]:
    return list(map(html.unescape, _LINKS.findall(answer.text if answer.mimetype == "text/html" else "")))


def _require(timings: list[Timing], target: float) -> None:
    """By processor time where that is known, so that a busy machine fails no page."""
    if late := [each.work for each in timings if median(each.cpu_seconds or each.seconds) > target]:
        raise SystemExit(f"Slower than the target of {target} s: {', '.join(late)}")
