"""A device's request to join, as it travels on the stick. It holds only public keys and counters."""

from dataclasses import dataclass
from pathlib import Path

import pyrage

from sigedge.sync import codes, envelope, validation
from sigedge.sync.errors import SpoiledError
from sigedge.sync.membership import Keys
from sigedge.sync.roll import Introduction
from sigedge.sync.sticks import Stick

_KIND, SUFFIX = "request", ".request"


@dataclass(frozen=True)
class Request:
    asking: Introduction

    @property
    def code(self) -> str:
        return codes.of(self.asking.device)

    @classmethod
    def at(cls, path: Path) -> "Request":
        with path.open("rb") as file:
            fields = envelope.opened(_KIND, file)
        envelope.require_types(fields, recipient=str, was=(list, str), brings=(dict, int))
        if not all(map(validation.is_count, fields["brings"].values())):
            raise SpoiledError("its counters are malformed")
        try:
            pyrage.x25519.Recipient.from_str(fields["recipient"])
        except pyrage.RecipientError as error:
            raise SpoiledError("its key is malformed") from error
        return cls(Introduction(fields["writer"], fields["recipient"], fields["was"], fields["brings"]))


def write(stick: Stick, keys: Keys, asking: Introduction) -> None:
    fields = {"recipient": asking.recipient, "was": asking.was, "brings": asking.brings}
    stick.write(codes.of(keys.device).lower() + SUFFIX, envelope.sealed(_KIND, fields, keys.signing))
