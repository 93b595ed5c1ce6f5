import threading

import pytest

from sigedge import InvalidInputError
from sigedge.imaging.decoding import encode_png
from sigedge.imports import background
from sigedge.imports.background import BackgroundImport
from sigedge.imports.opening import planned
from sigedge.imports.sources import Packed, tree
from sigedge.synthetic import Writer

PATIENCE = 60


def previewed(base, before_reading=lambda seed: None):
    def file(seed):
        return Packed(f"{seed}.png", 1, lambda: before_reading(seed) or encode_png(Writer(seed).sign(0)))

    work = BackgroundImport(base, planned(tree("scans", map(file, (1, 2, 3))), None))
    work.wait(PATIENCE)
    return work


def test_checks_go_on_during_an_import_which_can_be_stopped_and_run_again(base):
    is_reached, may_go_on, is_importing = threading.Event(), threading.Event(), False

    def pause(seed):
        if is_importing and seed == 2:
            is_reached.set()
            may_go_on.wait(PATIENCE)

    work = previewed(base, pause)
    assert (work.stage, work.tally.new_people, base.head_count()) == ("previewed", 3, 0)
    is_importing = True
    work.go_ahead(base, None)
    is_reached.wait(PATIENCE)
    assert base.identify(Writer(1).sign(5)).candidates[0].person_id == "1"
    assert (work.stage, work.tally.done, work.people) == ("importing", 1, 3)
    with pytest.raises(InvalidInputError, match="under way"):
        work.dismiss()
    work.stop()
    may_go_on.set()
    work.wait(PATIENCE)
    assert (work.stage, base.head_count()) == ("stopped", 2)
    work.dismiss()

    again = previewed(base)
    again.go_ahead(base, None)
    again.wait(PATIENCE)
    assert (again.stage, again.tally.new_people, again.tally.repeated) == ("finished", 1, 2)
    again.dismiss()


def test_a_preview_that_nobody_takes_up_is_forgotten(base, monkeypatch):
    monkeypatch.setattr(background, "KEPT_SECONDS", 0)
    before = set(threading.enumerate())
    work = previewed(base)
    for thread in set(threading.enumerate()) - before:
        thread.join(PATIENCE)
    assert (work.stage, work.tally.done, base.head_count()) == ("over", 0, 0)
    with pytest.raises(InvalidInputError, match="no preview"):
        work.go_ahead(base, None)
