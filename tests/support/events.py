"""Events that this release does not declare, as a later one might record them."""

from sigedge.store.registry import Payload


class Undeclared(Payload):
    def __init__(self, kind, detail=None, personal=None):
        self.kind, self._parts = kind, (detail or {}, personal or {})

    def parts(self):
        return self._parts
