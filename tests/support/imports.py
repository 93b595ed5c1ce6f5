"""Short words for an import, through its service or its pages."""

import re

from sigedge.imports import service
from sigedge.roles import Role, Staff
from support.client import shown_on
from support.rig import until

ADMIN = Staff("admin1", Role.ADMIN)


def previewed(base, work, **answers):
    """`service.carry_out` can follow."""
    service.read(base, ADMIN, work, answers)
    return service.preview(base, ADMIN, work)


class ImportPages:
    """One tab. Its forms carry what it last showed."""

    def __init__(self, client, address="/staff/import"):
        self.client, self.address, self.shown = client, address, ""

    def choose(self, **files):
        return self._settled(self.client.post(self.address, **files))

    def press(self, button, **fields):
        return self._settled(self.post(button, **fields))

    def post(self, button, **fields):
        return self.client.post(f"{self.address}/{button}", **{"shown": self.shown, **fields})

    def look(self, **query):
        return self._settled(self.client.get(f"{self.address}/preview", **query))

    def _settled(self, page):
        if "<progress" in page.text:
            page = until(lambda: "<progress" not in (now := self.client.get(page.request.path)).text and now)
        if 'name="shown"' in page.text:
            self.shown = shown_on(page)
        return page.text


def figures(page):
    found = re.findall(r">([\w ]+)<b>(\d+)</b></div>", page)
    return {name: int(count) for name, count in found if count != "0"}
