import numpy as np

from sigedge.synthetic import Writer


def test_the_same_seed_and_number_give_the_same_picture():
    assert np.array_equal(Writer(3).sign(1), Writer(3).sign(1))
    assert np.array_equal(Writer(3).imitate(1), Writer(3).imitate(1))
    assert not np.array_equal(Writer(3).sign(1), Writer(3).sign(2))


def test_imitations_lie_between_the_writer_and_strangers(base, enrol):
    enrol(*range(8))
    means = [
        np.mean([base.verify(str(seed), picture(seed)).score for seed in range(8)])
        for picture in (
            lambda s: Writer(s + 20).sign(0),
            lambda s: Writer(s).imitate(0),
            lambda s: Writer(s).sign(50),
        )
    ]
    assert means == sorted(means)
