import unicodedata

import pytest

from sigedge.appliance import disk, luks, sticks
from sigedge.appliance import volume as volumes
from sigedge.errors import ApplianceError

GIB = 1 << 30


def test_a_passphrase_is_the_same_from_any_keyboard_and_can_be_changed(volume, passphrase):
    luks.check(volume, unicodedata.normalize("NFD", passphrase) + " ")
    with pytest.raises(ApplianceError, match="needs 12 to 200"):
        luks.change_passphrase(volume, passphrase, "too short")
    luks.change_passphrase(volume, passphrase, "--another passphrase")
    luks.check(volume, "--another passphrase")
    with pytest.raises(ApplianceError, match="not this box's passphrase"):
        luks.check(volume, passphrase)


def test_a_new_key_stick_ends_the_old_one_unless_it_cannot_be_written(volume, passphrase, tmp_path):
    (first := tmp_path / "first").mkdir()
    luks.replace_key_stick(volume, passphrase, first)
    old = luks.read_key(first, volume)
    assert old not in volume.read_bytes()

    with pytest.raises(FileNotFoundError):
        luks.replace_key_stick(volume, passphrase, tmp_path / "pulled out")
    with pytest.raises(ApplianceError, match="not this box's passphrase"):
        luks.replace_key_stick(volume, "a guess at the passphrase", None)
    assert luks.accepts_key(volume, old)

    luks.replace_key_stick(volume, passphrase, tmp_path)
    assert luks.accepts_key(volume, luks.read_key(tmp_path, volume))
    assert not luks.accepts_key(volume, old)


def test_a_volume_is_never_set_up_afresh_even_when_it_is_unreadable(volume, passphrase):
    assert volumes.state() == "locked"
    volume.write_bytes(bytes(20 << 20))
    assert volumes.state() == "damaged"
    with pytest.raises(ApplianceError, match="set up already"):
        volumes.set_up(passphrase, "UTC", None)


def test_a_pi_4_gets_adiantum_and_a_pi_5_gets_aes():
    assert luks.cipher_for("Features\t: fp asimd evtstrm crc32 cpuid\n") == (
        "xchacha12,aes-adiantum-plain64",
        256,
    )
    assert luks.cipher_for("Features\t: fp asimd evtstrm aes pmull sha1 crc32\n") == ("aes-xts-plain64", 512)


def card(*ends):
    """Each partition is given by its number and its last sector."""
    partitions = [{"node": f"/dev/mmcblk0p{number}", "start": 8, "size": end - 8} for number, end in ends]
    return {"sectorsize": 512, "partitions": partitions}


def test_the_volume_takes_the_aligned_end_of_the_card():
    assert disk.spare_sectors(card((1, 1000), (2, 16385)), 8 * GIB + 512) == range(32768, 8 * GIB // 512)


@pytest.mark.parametrize(
    "table",
    [
        card((1, 1000), (2, 7 * GIB // 512)),
        card((1, 100), (2, 200), (3, 300), (4, 400)),
        card((1, 100), (2, 200), (5, 199)),
        card((1, 100), (3, 200)),
    ],
    ids=["nearly full", "no free entry", "logical partitions", "a gap in the numbers"],
)
def test_any_other_card_keeps_its_table(table):
    assert disk.spare_sectors(table, 8 * GIB) is None


@pytest.mark.parametrize(
    ("label", "folder"),
    [
        ("MY STICK", "MY STICK (sda1)"),
        ("", "Stick (sda1)"),
        ("../../etc", "etc (sda1)"),
        ("*(sdb)", "sdb (sda1)"),
    ],
)
def test_a_label_stays_one_plain_folder_name(label, folder):
    assert sticks.folder_name(label, "sda1") == folder
