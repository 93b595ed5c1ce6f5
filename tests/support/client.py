"""Use the kiosk as a browser without script would."""

import html
import io
import re

from sigedge.imaging.decoding import encode_png

PASSWORD = "tests-own-passphrase"


class Client:
    def __init__(self, app):
        self.http = app.test_client()
        page = self.http.get("/staff/sign-in").text
        self.token = re.search(r'name="csrf-token" content="(.+?)"', page)[1]

    def get(self, path, **query):
        return self.http.get(path, query_string=query or None, follow_redirects=True)

    def post(self, path, /, *pictures, **fields):
        """Pictures are pixels or a file's bytes. Any other file is a field of (bytes, name)."""
        files = [picture if isinstance(picture, bytes) else encode_png(picture) for picture in pictures]
        form = {"csrf_token": self.token, "picture": [(file, "picture.png") for file in files], **fields}
        data = {name: _uploadable(value) for name, value in form.items()}
        return self.http.post(path, data=data, follow_redirects=True)

    def shown(self, path, **query):
        """What the page's confirmation would carry."""
        return shown_on(self.get(path, **query))

    def confirm(self, path, /, *pictures, page=None, **fields):
        """Open the page, which is by default at the same address, and post with what it showed."""
        return self.post(path, *pictures, shown=self.shown(page or path), **fields)

    def sign_in(self, name, password=PASSWORD):
        return self.post("/staff/sign-in", name=name, password=password)


def shown_on(page):
    return html.unescape(re.search(r'name="shown" value="(.*?)"', page.text)[1])


def _uploadable(value):
    if isinstance(value, list):
        return [_uploadable(each) for each in value]
    return (io.BytesIO(value[0]), value[1]) if isinstance(value, tuple) else value
