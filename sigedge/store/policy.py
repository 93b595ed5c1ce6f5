"""The settings and staff accounts that are set once for a fleet.

Any member can write an event, so each of these carries a warrant: the authority's signature of all that it
says. One without a good warrant is kept and relayed, but counts for nothing.

Two devices hold the authority during a hand-over, and a restored one lags behind the fleet. So an account
says how many removals of its name were known, and a removal also ends the versions made in ignorance of it.
"""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge.errors import NotAllowedError
from sigedge.roles import Role
from sigedge.store import events, log
from sigedge.text import folded

Row = dict[str, Any]

_WARRANTED = {
    "fleet_settings": ("key", "setting", "value", "serial"),
    "fleet_accounts": ("key", "staff_name", "role", "password_hash", "removals", "serial"),
}


class FleetRemoval(NamedTuple):
    name: str
    device: str
    counter: int


def authority(db: Database) -> Ed25519PrivateKey | None:
    row = db.execute("SELECT authority FROM fleet WHERE authority IS NOT NULL").fetchone()
    return row and Ed25519PrivateKey.from_private_bytes(row[0])


def require_authority(db: Database) -> Ed25519PrivateKey:
    if key := authority(db):
        return key
    if db.execute("SELECT 1 FROM fleet").fetchone():
        raise NotAllowedError("that is for the whole fleet, so it is done on the admin's device")
    raise NotAllowedError("this device is not in a fleet: start or join one first")


def settings(db: Database) -> dict[str, str]:
    """The fleet's value of each setting that has one."""
    latest = {row["setting"]: row["value"] for row in _warranted(db, "fleet_settings")}
    return {name: value for name, value in latest.items() if value is not None}


def setting_names(db: Database) -> dict[str, str]:
    """By the key of each event that counts, the earliest first."""
    return {row["key"]: row["setting"] for row in _warranted(db, "fleet_settings")}


def accounts(db: Database, name_folded: str | None = None) -> list[Row]:
    """All, or those of one name. Where two have a name, the later one counts."""
    only = () if name_folded is None else ("WHERE staff_name_folded = ?", name_folded)
    rows = _warranted(db, "fleet_accounts", *only)
    counts = _removal_counts(db) if rows else {}
    return [row for row in rows if row["removals"] >= counts.get(row["staff_name_folded"], 0)]


def removed_versions(db: Database) -> list[str]:
    """The keys of those that a removal has ended, and that are yet to be erased."""
    return sorted(
        {row["key"] for row in _warranted(db, "fleet_accounts")} - {row["key"] for row in accounts(db)}
    )


def leavers(db: Database) -> dict[str, FleetRemoval]:
    """The last removal of each name that has no account now, by the folded name."""
    removed = {folded(each.name): each for each in _removals(db)}
    present = {row["staff_name_folded"] for row in accounts(db)} if removed else set()
    return {name: removal for name, removal in removed.items() if name not in present}


def is_set(db: Database) -> bool:
    return bool(settings(db) or accounts(db))


def has_an_admin(db: Database) -> bool:
    return Role.ADMIN in {row["staff_name_folded"]: row["role"] for row in accounts(db)}.values()


def warranted_setting(db: Database, key: str, setting: str, value: str | None) -> Row:
    """The fields of its event."""
    return _with_warrant(db, "fleet_settings", key, {"setting": setting, "value": value})


def warranted_account(db: Database, key: str, name: str, role: str, password_hash: str) -> Row:
    said: Row = {"staff_name": name, "role": role, "password_hash": password_hash}
    return _with_warrant(db, "fleet_accounts", key, said | {"removals": _removal_counts(db)[folded(name)]})


def warrants(db: Database) -> dict[str, list[str]]:
    """Those that count, by the key that signed them, for a new authority to endorse."""
    found: dict[str, list[str]] = {}
    for table in _WARRANTED:
        for row in _warranted(db, table):
            found.setdefault(row["signer"], []).append(row["warrant"])
    return found


def _removals(db: Database) -> list[FleetRemoval]:
    query = "SELECT subject, device, counter FROM accepted_events WHERE kind = ? ORDER BY rank"
    return [FleetRemoval(*row) for row in db.execute(query, [events.FleetAccountRemoved.kind])]


def _removal_counts(db: Database) -> Counter[str]:
    return Counter(folded(each.name) for each in _removals(db))


def _with_warrant(db: Database, table: str, key: str, said: Row) -> Row:
    signer = require_authority(db)
    said = {**said, "serial": max((row["serial"] for row in _warranted(db, table)), default=0) + 1}
    return {**said, "warrant": signer.sign(_message(table, {**said, "key": key})).hex()}


def _warranted(db: Database, table: str, clause: str = "", *parameters: str) -> list[Row]:
    """The earliest first. The order is signed too, so that no member can bring an old value back."""
    rows = list(db.query(f"SELECT * FROM {table} {clause} ORDER BY serial, key", parameters))
    if not rows or not (fleet := db.execute("SELECT id FROM fleet").fetchone()):
        return []
    endorsed = {
        warrant: signer
        for (statement,) in db.execute("""SELECT statement FROM roll WHERE statement LIKE '{"endorses":%'""")
        for signer, theirs in json.loads(statement)["endorses"].items()
        for warrant in theirs
    }
    rows = [{**row, "signer": endorsed.get(row["warrant"], fleet[0])} for row in rows]
    return [row for row in rows if _is_good(table, row)]


def _is_good(table: str, row: Row) -> bool:
    try:
        return log.is_signed(row["signer"], bytes.fromhex(row["warrant"]), _message(table, row))
    except (TypeError, ValueError):
        return False


def _message(table: str, row: Mapping[str, Any]) -> bytes:
    """A list, so that it can never pass for a statement of the roll."""
    return log.canonical([table, *(row[name] for name in _WARRANTED[table])]).encode()
