import numpy as np

from sigedge.imaging.decoding import encode_png
from sigedge.people.consent import Means, record_consent
from sigedge.people.service import find
from sigedge.people.specimens import additions, undo_addition
from sigedge.store import records
from sigedge.synthetic import Writer
from support.fleet import agree, sync


def test_what_two_devices_enrol_alike_is_one_record_with_one_addition_to_undo(trio, stick):
    one, other, _ = trio
    first, second, third, later = map(Writer(2).sign, range(4))
    for base in (one, other):
        base.enrol("7", map(encode_png, [first, second, np.rot90(third, 2)]), "Synthetic writer 2")
        base.enrol("7", later)
    with other.changing() as changes:
        record_consent(changes, records.key_of(changes.db, "7"), Means.IN_WRITING)
    sync(stick, one, other, one)
    with one.changing() as changes:
        found = find(one, "7")
        assert (found.person.disputed, found.person.specimens, found.consent.means) == (
            False,
            4,
            "in_writing",
        )
        assert len(additions(changes.db, found.key)) == 1
        undo_addition(changes, found.key)
    sync(stick, one, other, one)
    assert other.person("7").specimens == 3
    assert agree(one, other)
