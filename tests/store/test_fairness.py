import threading
import time

import pytest

import sigedge
from sigedge.files import locked
from sigedge.store import locks


@pytest.mark.parametrize("is_shared", [True, False], ids=["threads", "connections"])
def test_a_loop_of_transactions_lets_a_waiting_one_in(base, home, is_shared):
    order = []

    def check(other):
        with other.changing():
            order.append("check")

    def is_waiting():
        if is_shared:
            return base.store._threads._gate.locked()
        with locked(home / locks.GATE, wait=False) as is_free:
            return not is_free

    with sigedge.CaseBase(home) as own:
        waiter = threading.Thread(target=check, args=[base if is_shared else own])
        with base.changing():
            waiter.start()
            deadline = time.monotonic() + 60
            while not is_waiting() and time.monotonic() < deadline:
                time.sleep(0.001)
        with base.changing():
            order.append("import")
        waiter.join()
    assert order == ["check", "import"]
