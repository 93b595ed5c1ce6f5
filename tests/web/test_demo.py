import os
import re
import signal
import socket
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from sigedge.checks import service
from sigedge.checks.records import Ruling
from sigedge.synthetic import Writer
from sigedge_web.demo import paper
from support.rig import command, until


class Demo:
    def __init__(self, process):
        self._address = re.search(r"http://\S+(?=/)", process.stdout.readline())[0]
        self._http = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self._token = re.search(r'name="csrf-token" content="(.+?)"', self.get("/"))[1]
        until(lambda: '"waiting"' in self.post("/watch"))

    def get(self, path):
        with self._http.open(self._address + path) as response:
            return response.read().decode()

    def post(self, path, **form):
        request = Request(self._address + path, urlencode(form).encode(), {"X-CSRFToken": self._token})
        with self._http.open(request) as response:
            return response.read().decode()

    def present(self, label, person_id=""):
        self.post(re.search(rf'data-lay="([^"]+)"[^>]*>{label}<', self.get("/"))[1], person_id=person_id)
        until(lambda: '"arrived"' in self.post("/watch"))
        return self.post("/check", person_id=person_id)


@pytest.fixture
def demo_options(tmp_path):
    return {"env": {**os.environ, "TMPDIR": str(tmp_path)}, "start_new_session": True}


def assert_nothing_is_left(process, tmp_path):
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_visitor_can_try_everything_and_ctrl_c_cleans_up(tmp_path, demo_options):
    with command("demo", "--port=0", **demo_options) as process:
        demo = Demo(process)
        assert any("Synthetic writer 3" in demo.present("Enrolled signer", "0003") for _ in range(3))
        assert "Please see staff" in demo.present("Stranger")
        assert "Try again" in demo.present("Blank")
        assert "Hall A" in demo.post("/demo/job", job="exams")
        password = re.search(r'name="password" value="(demo-.+?)"', demo.post("/demo/job", job="counter"))[1]
        assert "Check a slip" in demo.post("/staff/sign-in", name="operator1", password=password)
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0
    assert_nothing_is_left(process, tmp_path)


def test_sigterm_cleans_up(tmp_path, demo_options):
    with command("demo", "--port=0", **demo_options) as process:
        until(lambda: list(tmp_path.glob("*/home/capture/socket")))
    assert process.returncode == 0
    assert_nothing_is_left(process, tmp_path)


def test_a_port_in_use_gets_one_line(home):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with command("--home", home, "serve", "--port", port) as process:
            (line,) = process.communicate()[1].splitlines()
    assert f"port {port}: Address already in use" in line
    assert process.returncode == 1


def test_the_changed_signature_goes_from_review_to_match(base):
    paper.enrol_changed_writer(base)
    first, *later = (paper.photograph(Writer(paper.CHANGED).sign(n), n) for n in range(5, 9))
    check = service.check(base, paper.DEMO, first)
    assert (check.person_id, check.decision) == ("0008", "review")
    service.rule(base, paper.DEMO, check.key, Ruling.ACCEPTED, "Photo ID seen")
    assert [service.check(base, paper.DEMO, each).decision for each in later].count("match") >= 2
