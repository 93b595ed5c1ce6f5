"""Who is in a fleet: a set of statements signed by its authority, which only ever grows."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sigedge.store.log import canonical, is_signed


class Introduction(NamedTuple):
    """What a device says of itself when it asks to be admitted."""

    device: str
    recipient: str
    was: list[str]  # its former identities
    brings: dict[str, int]  # the last counter of those chains, and of any from a fleet that it has left


@dataclass(frozen=True)
class Roll:
    fleet: str
    signatures: Mapping[str, str]  # by statement

    def joined(self, others: Mapping[str, str]) -> "Roll":
        """With those of the other statements that the authority has really signed."""
        new = {
            statement: signature
            for statement, signature in others.items()
            if statement not in self.signatures
            and is_signed(self.fleet, bytes.fromhex(signature), statement.encode())
        }
        return Roll(self.fleet, {**self.signatures, **new}) if new else self

    def admitting(self, authority: Ed25519PrivateKey, new: Introduction) -> "Roll":
        return self._stating(
            authority, admit=new.device, recipient=new.recipient, was=new.was, brings=new.brings
        )

    def revoking(self, authority: Ed25519PrivateKey, device: str, last: int, last_hash: str | None) -> "Roll":
        return self._stating(authority, revoke=device, last=last, hash=last_hash, serial=len(self.signatures))

    @cached_property
    def admissions(self) -> dict[str, dict[str, Any]]:
        return {each["admit"]: each for each in self._statements if "admit" in each}

    @cached_property
    def revocations(self) -> dict[str, dict[str, Any]]:
        """The latest for each device or, where two admins' devices made them at once, the stricter."""
        found = sorted(
            (each for each in self._statements if "revoke" in each),
            key=lambda each: (each["serial"], -each["last"]),
        )
        return {each["revoke"]: each for each in found}

    @cached_property
    def members(self) -> dict[str, str]:
        """Each one's age recipient."""
        return {
            device: each["recipient"]
            for device, each in self.admissions.items()
            if device not in self.revocations
        }

    @cached_property
    def limits(self) -> dict[str, int | None]:
        """The last accepted counter of every chain that belongs in the fleet. A member's has no end."""
        brought = [former for each in self.admissions.values() for former in each["brings"].items()]
        revoked = {device: each["last"] for device, each in self.revocations.items()}
        return {**dict(sorted(brought)), **dict.fromkeys(self.members), **revoked}

    @cached_property
    def successors(self) -> dict[str, str]:
        """The member that each former identity went on as, after a restore or in another board."""
        return {former: device for device in self.members for former in self.admissions[device]["was"]}

    def sets_aside(self, device: str, counter: int) -> bool:
        limit = self.limits.get(device)
        return limit is not None and counter > limit

    @cached_property
    def _statements(self) -> list[dict[str, Any]]:
        return [json.loads(statement) for statement in sorted(self.signatures)]

    def _stating(self, authority: Ed25519PrivateKey, **fields: object) -> "Roll":
        statement = canonical(fields)
        return self.joined({statement: authority.sign(statement.encode()).hex()})
