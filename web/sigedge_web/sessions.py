"""Who is signed in. It is kept in memory, so the cookie holds only a random token."""

import secrets
import threading
import time
from dataclasses import dataclass, field
from typing import Any

from sigedge import CaseBase
from sigedge.staff import service
from sigedge.staff.accounts import Account

IDLE_SECONDS = 300


@dataclass
class Visit:
    account: Account
    active: float = field(default_factory=time.monotonic)
    scratch: dict[str, Any] = field(default_factory=dict)
    latest_erasure: int = 0  # that the scratch has been cleared for

    def renew(self) -> None:
        self.active = time.monotonic()

    def seconds_left(self) -> float:
        return IDLE_SECONDS - (time.monotonic() - self.active)


class Sessions:
    def __init__(self, base: CaseBase) -> None:
        self._base, self._visits, self._lock = base, dict[str, Visit](), threading.Lock()

    def begin(self, account: Account) -> str:
        service.record_sign_in(self._base, account.staff)
        token = secrets.token_urlsafe()
        with self._lock:
            self._visits[token] = Visit(account)
        return token

    def find(self, token: str) -> Visit | None:
        """A new password or a removed account ends the visit, and a new role counts at once."""
        self.end_idle()
        if (visit := self._visits.get(token)) is None:
            return None
        account = service.find(self._base, visit.account.staff.name)
        if account is None or account.password_hash != visit.account.password_hash:
            self.end(token, "account changed")
            return None
        visit.account = account
        return visit

    def end(self, token: str, cause: str) -> None:
        with self._lock:
            visit = self._visits.pop(token, None)
        if visit:
            service.record_sign_out(self._base, visit.account.staff, cause)

    def end_idle(self) -> None:
        with self._lock:
            idle = [token for token, visit in self._visits.items() if visit.seconds_left() <= 0]
        for token in idle:
            self.end(token, "idle")
