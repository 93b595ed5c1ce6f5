import io
import re

import pytest

from sigedge.capture.client import CaptureClient
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer
from sigedge_web import create_app


class Visitor:
    """Uses the kiosk as a browser without script would."""

    def __init__(self, app):
        self.http = app.test_client()
        self.token = re.search(r'name="csrf-token" content="(.+?)"', self.http.get("/").text)[1]

    def post(self, path, *pictures, **fields):
        files = [picture if isinstance(picture, bytes) else encode_png(picture) for picture in pictures]
        uploads = [(io.BytesIO(file), "picture.png") for file in files]
        form = {"csrf_token": self.token, "picture": uploads, **fields}
        return self.http.post(path, data=form, follow_redirects=True)


@pytest.fixture
def app(base, home):
    return create_app(base, CaptureClient(home))


@pytest.fixture
def new_visitor(app):
    return lambda: Visitor(app)


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


@pytest.fixture
def signer(base):
    """Enrolled as ID-7301, under a name that would be markup if it were not kept as text."""
    writer = Writer(1)
    base.enrol("ID-7301", [writer.sign(number) for number in range(5)], name="Synthetic <b>writer</b> 1")
    return writer
