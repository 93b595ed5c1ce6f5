"""A short run of each target of `scripts/stress.py fuzz`."""

import logging
import shutil

import pytest

from system.stresses.fuzzing import TARGETS, forms
from system.stresses.fuzzing.harness import fuzz

ROUNDS = {"texts": 300, "csv": 100, "xlsx": 40, "sheet-codes": 2, "upgrades": 12, "forms": 1, "events": 20}


@pytest.mark.parametrize("name", TARGETS)
def test_odd_input_is_taken_or_refused_and_nothing_else(name, tmp_path, monkeypatch):
    monkeypatch.setattr(forms, "BEGINNINGS", forms.BEGINNINGS[:-1])  # a blank's landmarks are slow to find
    if name == "upgrades" and not shutil.which("minisign"):
        pytest.skip("it needs minisign")
    findings = fuzz(TARGETS[name][0], tmp_path, ROUNDS.get(name, 30), seed=0)
    assert (findings.faults, findings.outcomes["taken"] > 0) == ({}, True)


def test_a_traceback_is_noticed_even_where_it_is_only_logged(tmp_path):
    def logs():
        logging.getLogger("elsewhere").error("failed", exc_info=KeyError("a"))

    findings = fuzz(lambda *_: iter([(1, logs), (2, lambda: 1 / 0)]), tmp_path, 1, seed=0)
    assert [fault.split()[0] for fault in findings.faults] == ["KeyError", "ZeroDivisionError"]
