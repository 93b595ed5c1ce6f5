import json

import pytest
from click.testing import CliRunner

from sigedge.checks import service
from sigedge.cli import main
from sigedge.roles import Role, Staff
from sigedge.synthetic import Writer
from support.doubts import record_doubts


@pytest.fixture
def review(base):
    return lambda *arguments: CliRunner().invoke(main, ["--home", str(base.home), "review", *arguments])


@pytest.fixture
def key(base):
    base.enrol("1", map(Writer(1).sign, range(3)), "Synthetic writer 1")
    return service.check(base, Staff("operator1", Role.OPERATOR), Writer(2).sign(0), "1").key


def test_the_queue_is_listed_and_ruled_on(base, review, key):
    [line] = map(json.loads, review("list", "--json").stdout.splitlines())
    assert (line["key"], line["person_id"], line["reason_code"]) == (key, "1", "unlike")
    assert review("rule", key, "reject", "--reason", " ").exit_code == 1
    assert (
        review("rule", key, "reject", "--reason", "No card").stdout == "Rejected: 1 (Synthetic writer 1).\n"
    )
    assert (review("list").stdout, service.get(base, key).ruling_reason) == ("", "No card")


def test_a_ruling_is_replaced_only_on_purpose(base, review, key):
    review("rule", key, "reject", "--reason", "No card")
    refused = review("rule", key, "accept", "--reason", "Card seen")
    assert (refused.exit_code, service.get(base, key).ruling) == (1, "rejected")
    assert "No card" in refused.stderr
    assert "--change" in refused.stderr
    assert review("rule", key, "accept", "--reason", "Card seen", "--change").exit_code == 0
    assert service.get(base, key).ruling == "accepted"


def test_the_worst_are_listed_first_and_mild_ones_ruled_on_together(base, review, key):
    mild = record_doubts(base, Writer(1).sign(10), "1", "mild", "mild")
    listed = [json.loads(line)["band"] for line in review("list", "--json").stdout.splitlines()]
    assert listed == ["serious", "mild", "mild"]
    lines = [line.split() for line in review("list", "--band", "mild").stdout.splitlines()]
    assert [(words[0], words[3]) for words in lines] == [(mild[1], "mild"), (mild[0], "mild")]
    assert "its own decision" in review("rule", *mild, key, "accept", "--reason", "Card seen").stderr
    assert review("rule", *mild, "accept", "--reason", "Card seen").stdout.count("Accepted: 1") == 2
    assert [check.key for check in service.waiting(base)] == [key]
