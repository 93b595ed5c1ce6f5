"""The sitting, account or slip that an entry concerns, by the name that staff know it by."""

import re
from collections.abc import Mapping
from typing import Any

from sqlite_utils import Database

from sigedge.language import N_, _

_KEY = re.compile("[0-9a-f]{32}")
_POINTERS = ("context", "sitting", "slip")
_QUERIES = {
    N_("%(paper)s in %(room)s, %(start)s"): """
        SELECT paper, room, replace(substr(start, 1, 16), 'T', ' ') AS start FROM sittings WHERE key = ?
    """,
    N_("Slip %(reference)s on account %(account)s"): """
        SELECT reference, coalesce(account, '?') AS account
        FROM slips LEFT JOIN mandates ON mandates.key = mandate WHERE slips.key = ?
    """,
    N_("Account %(account)s"): """
        SELECT account FROM mandates WHERE key IN (?1, (SELECT mandate FROM signatories WHERE key = ?1))
    """,
}


def is_key(value: object) -> bool:
    return isinstance(value, str) and _KEY.fullmatch(value) is not None


def key_in(fields: Mapping[str, Any]) -> str | None:
    return next((fields[name] for name in _POINTERS if is_key(fields.get(name))), None)


def named(db: Database, key: str) -> str | None:
    for name, query in _QUERIES.items():
        for values in db.query(query, [key]):
            return _(name, **values)
    return None
