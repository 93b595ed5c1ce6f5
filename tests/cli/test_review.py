import json

import pytest
from click.testing import CliRunner

from sigedge.checks import service
from sigedge.cli import main
from sigedge.roles import Role, Staff
from sigedge.synthetic import Writer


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
