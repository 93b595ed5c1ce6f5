from functools import cache

import pytest
from click.testing import CliRunner

from sigedge.cli import main
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer


@pytest.fixture(scope="session")
def signature():
    """A PNG file of a synthetic writer's signature, or of an imitation."""

    @cache
    def signature(writer, number, kind="genuine"):
        hand = Writer(writer)
        return encode_png(hand.sign(number) if kind == "genuine" else hand.imitate(number))

    return signature


@pytest.fixture
def folder(tmp_path, signature):
    """Writers 00 to 03 with five genuine signatures each; the first three have four forgeries."""
    for writer in range(4):
        for kind, count in ("genuine", 5), ("forged", 4 if writer < 3 else 0):
            place = tmp_path / "signatures" / f"{writer:02}" / kind
            place.mkdir(parents=True)
            for number in range(count):
                (place / f"{number}.png").write_bytes(signature(writer, number, kind))
    return tmp_path / "signatures"


@pytest.fixture
def run(home):
    def run(*arguments):
        return CliRunner().invoke(main, ["--home", str(home), *map(str, arguments)], catch_exceptions=False)

    return run
