"""Fixtures for the web tests of every folder. docs/web.md describes them."""

import copy
import logging
import threading
from contextlib import contextmanager

import pytest
from jinja2 import FileSystemBytecodeCache
from werkzeug.serving import make_server

from sigedge.capture.client import CaptureClient
from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureState
from sigedge.roles import Role, Staff
from sigedge.staff import passwords
from sigedge.staff import service as staff_service
from sigedge_web import create_app
from sigedge_web.demo.paper import lay
from support.browser import OTHER_WALKS, WALKS, Browser, start_chromium
from support.client import PASSWORD, Client
from support.rig import reach, running


@pytest.fixture
def sticks():
    """Append a folder to plug it in."""
    return []


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def app(base, home, sticks, compiled_templates):
    kiosks = copy.copy(base)  # as `serve` would open it, but sharing the test's connections
    kiosks.actor = "kiosk"
    app = create_app(kiosks, CaptureClient(home), sticks=lambda: sticks)
    app.testing, app.jinja_env.bytecode_cache = True, compiled_templates
    return app


@pytest.fixture
def accounts(base, monkeypatch):
    """operator1, supervisor1 and admin1, each with PASSWORD, cheaply hashed."""
    monkeypatch.setattr(passwords, "METHOD", "scrypt:128:8:1")
    for role in Role:
        staff_service.add(base, Staff("library", Role.ADMIN), f"{role}1", role, PASSWORD)


@pytest.fixture
def visitor(app):
    return Client(app)


@pytest.fixture
def staff(app, accounts):
    """`staff("supervisor")` is a client that is signed in."""

    def signed_in(role="operator"):
        client = Client(app)
        assert client.sign_in(f"{role}1").status_code == 200
        return client

    return signed_in


class Camera:
    def __init__(self, client, replayed):
        self.client, self._replayed = client, replayed

    def lay(self, frame):
        """For a page in Chromium, which captures by itself."""
        lay(frame, self._replayed)

    def present(self, frame):
        """For a client: it returns once the paper lies still."""
        self.lay(frame)
        reach(self.client, CaptureState.ARRIVED)


@pytest.fixture
def camera(home, tmp_path):
    """The real daemon, replaying what is laid under it."""
    replayed = tmp_path / "under-the-camera.png"
    with running(home, opener(f"replay:{replayed}")) as client:
        reach(client, CaptureState.WAITING)
        yield Camera(client, replayed)


@pytest.fixture(scope="session")
def chromium():
    with start_chromium() as started:
        yield started


@contextmanager
def serving(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()


@pytest.fixture
def address(app):
    with serving(app) as address:
        yield address


def _walk(chromium, address, *manner):
    chromium.get_log("browser")
    yield Browser(chromium, address, *manner)
    chromium.get("about:blank")
    assert [
        entry for entry in chromium.get_log("browser") if entry["source"] in ("javascript", "security")
    ] == []


@pytest.fixture(
    params=[WALKS[0], *(pytest.param(walk, marks=pytest.mark.slow) for walk in WALKS[1:] + OTHER_WALKS)],
    ids=lambda manner: f"{manner[0]}-{manner[1][0]}",
)
def browser(request, chromium, address):
    """The test runs by touch and by keyboard alone, each at two sizes."""
    yield from _walk(chromium, address, *request.param)


@pytest.fixture
def one_browser(chromium, address):
    """By touch at 800×480 only, for what does not depend on either."""
    yield from _walk(chromium, address)
