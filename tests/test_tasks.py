import threading

import pytest

from sigedge import InvalidInputError, tasks


@pytest.fixture
def runner(monkeypatch):
    monkeypatch.setattr(tasks, "PATIENCE_SECONDS", 0)
    return tasks.Runner()


def test_one_runs_at_a_time_and_stops_between_items(base, runner):
    begun, go_on, done = threading.Event(), threading.Event(), []

    def work(own, progress):
        for item in progress([1, 2, 3], "Counting"):
            begun.set()
            go_on.wait()
            done.append(item)

    first = runner.start("first", base, work)
    begun.wait()
    with pytest.raises(InvalidInputError, match="still running"):
        runner.start("second", base, work)
    queued = runner.start("third", base, lambda own, progress: own.head_count(), queue=True)
    first.stop()
    go_on.set()
    queued.wait()
    assert (done, first.step, first.total, type(first.error)) == ([1], "Counting", 3, tasks.StoppedError)
    assert (queued.result, queued.error, queued.is_running) == (0, None, False)


def test_an_unexpected_failure_is_logged_and_not_shown(base, runner, caplog):
    task = runner.start("dividing", base, lambda own, progress: 1 / 0)
    task.wait()
    assert "please try again" in str(task.error)
    assert "ZeroDivisionError" in caplog.text
