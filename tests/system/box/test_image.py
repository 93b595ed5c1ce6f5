"""Run the image recipe's own hooks and partition layout on plain amd64 Debian, and start the result.

Debian's kernel and an empty picamera2 stand in for what only Raspberry Pi's archive has. It needs root.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from sigedge.appliance import disk
from system.box.guest import Guest
from system.box.steps import AS_THE_SERVICE, PASSPHRASE, require_adiantum

pytestmark = [pytest.mark.system, pytest.mark.emulated]

HERE = Path(__file__).parent
REPOSITORY = HERE.parents[2]
RECIPE = REPOSITORY / "firmware/image"
CARD_BYTES = 32 * 10**9

# What rpi-image-gen's layers add before this project's.
BASE_PACKAGES = ["systemd", "systemd-sysv", "systemd-timesyncd", "udev", "linux-image-amd64"]
BASE_HOOK = """set -eu
    mkdir -p "$1/boot/firmware" "$1/usr/lib/python3/dist-packages"
    cp "$1"/boot/vmlinuz-* "$1/boot/firmware"
    touch "$1/boot/firmware/config.txt" "$1/usr/lib/python3/dist-packages/picamera2.py"
"""
# As its layer image-rpios lays a card out.
LAYOUT = """
image card.img {{
    hdimage {{ align = 8M  partition-table-type = "mbr" }}
    partition boot {{ partition-type = 0xC  image = boot.vfat  bootable = true }}
    partition root {{ partition-type = 0x83  image = root.ext4 }}
}}
image boot.vfat {{ vfat {{ }}  size = {boot_part_size}  mountpoint = "/boot/firmware" }}
image root.ext4 {{ ext4 {{ use-mke2fs = true }}  size = {root_part_size}  mountpoint = "/" }}
"""


def run(*command, **settings):
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    done = subprocess.run(["nice", *command], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, f"{command[:3]}: {done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout.strip()


@pytest.fixture(scope="module")
def work(kept):
    shutil.rmtree(work := kept / "image", ignore_errors=True)
    work.mkdir(parents=True)
    return work


@pytest.fixture(scope="module")
def bundle(work):
    run("minisign", "-G", "-W", "-p", work / "release.pub", "-s", work / "release.key")
    sign = ["--sign", work / "release.key"]
    return Path(run(REPOSITORY / "scripts/bundle", *sign, "trixie", "amd64", SIGEDGE_DIST=work))


@pytest.fixture(scope="module")
def root(work, bundle):
    layer = yaml.safe_load((RECIPE / "layer/sigedge-box.yaml").read_text())["mmdebstrap"]
    packages = [*BASE_PACKAGES, *(name for name in layer["packages"] if name != "python3-picamera2")]
    hooks = [
        f"--customize-hook={hook}" for hook in [BASE_HOOK, *layer["customize-hooks"], *layer["cleanup-hooks"]]
    ]
    options = ["--variant=apt", "--dpkgopt=force-unsafe-io", f"--include={','.join(packages)}", *hooks]
    run("mmdebstrap", *options, "trixie", work / "root", IGconf_sigedge_bundle=bundle)
    return work / "root"


@pytest.fixture(scope="module")
def card(work, root):
    run(HERE / "add-fittings", root)
    sizes = yaml.safe_load((RECIPE / "config/pi4.yaml").read_text())["image"]
    (work / "layout.cfg").write_text(LAYOUT.format(**sizes))
    paths = {"config": work / "layout.cfg", "rootpath": root, "tmppath": work / "tmp", "outputpath": work}
    run("genimage", *(f"--{name}={path}" for name, path in paths.items()))
    shutil.rmtree(work / "tmp", ignore_errors=True)
    os.truncate(work / "card.img", CARD_BYTES)
    return work / "card.img"


def test_a_signed_bundle_checks_out(work, bundle):
    for file in (bundle / "SHA256SUMS", *bundle.glob("sigedge_*.deb")):
        run("minisign", "-V", "-H", "-p", work / "release.pub", "-m", file)
    summed = run("env", "-C", bundle, "sha256sum", "--check", "SHA256SUMS").splitlines()
    assert len(summed) == len([file for file in bundle.rglob("*") if file.is_file()]) - 3


def test_the_hooks_make_a_box_with_no_radio_and_no_login(root):
    config = (root / "boot/firmware/config.txt").read_text().splitlines()
    assert {"include sigedge.txt", "dtoverlay=disable-wifi"} <= set(config)
    assert (root / "etc/systemd/system/getty@.service").readlink() == Path("/dev/null")
    assert "overlayroot" in run("chroot", root, "sh", "-c", "lsinitramfs /boot/initrd.img-*")
    run("chroot", root, "udevadm", "verify", "/usr/lib/udev/rules.d/90-sigedge.rules")


def test_the_layout_leaves_most_of_a_card_for_the_records(card):
    table = json.loads(run("sfdisk", "--json", card))["partitiontable"]
    assert len(disk.spare_sectors(table, CARD_BYTES)) * table["sectorsize"] > 0.8 * CARD_BYTES


@pytest.fixture(scope="module")
def guest(work, card):
    """It has no systemd, so the tests run the units' commands. test_box.py starts the units themselves."""
    (work / "fat.img").unlink(missing_ok=True)
    run("mkfs.vfat", "-F", "32", "-s", "1", "-n", "FAT", "-C", work / "fat.img", str(36 << 10))
    guest = Guest(work, card.stem)
    try:
        guest.switch_on("fat", with_systemd=False)
        guest.run("LIBMOUNT_FORCE_MOUNT2=always mount -o remount,rw / && modprobe -a loop dm-crypt")
        guest.run("rm -rf /run/udev")  # or cryptsetup would wait for the udev that the initramfs has stopped
        guest.run(
            "mkdir -p /run/sigedge/sticks /run/sigedge/key-sticks && mount --bind /bin/true /bin/systemctl"
        )
        yield guest
    finally:
        guest.cut_power()


def test_the_card_starts_read_only_and_is_set_up_with_adiantum(guest):
    guest.expect("findmnt -no FSTYPE /", "^overlay$")
    request = {"action": "set_up", "arguments": {"passphrase": PASSPHRASE, "zone": "UTC", "stick": ""}}
    guest.expect(f"echo '{json.dumps(request)}' | sigedge appliance keeper", '"result": ""')
    require_adiantum(guest)
    guest.run("sigedge appliance mount-volume && echo kept >/var/lib/sigedge/probe")
    guest.run("umount /var/lib/sigedge && cryptsetup close sigedge")
    guest.run(f"printf {PASSPHRASE} | cryptsetup open --key-file - /dev/vda3 sigedge")
    guest.expect("sigedge appliance mount-volume && cat /var/lib/sigedge/probe", "^kept$")


def test_the_kernels_fat_driver_takes_a_backup_and_says_when_it_is_full(work, guest):
    guest.run("modprobe -a usb-storage sd_mod")
    guest.wait_for("[ -e /dev/sda ]")
    guest.run("sigedge appliance attach-stick sda")
    folder = "'/run/sigedge/sticks/FAT (sda)'"
    backup = f"{AS_THE_SERVICE} SIGEDGE_PASSPHRASE={PASSPHRASE} sigedge backup {folder}"
    guest.run(f"{backup}/first.backup")
    guest.attempt(f"dd if=/dev/zero of={folder}/filler bs=1M")
    guest.expect(f"{backup}/second.backup", "cannot write .*: it is full")  # perhaps among other causes
    guest.pull_out("fat")
    guest.expect("sigedge appliance detach-stick sda && ls /run/sigedge/sticks", "^$")
    assert run("mdir", "-b", "-i", work / "fat.img", "::*.backup*") == "::/first.backup"


def test_the_installer_removes_a_box_and_makes_it_again(root, bundle, card):
    """It comes after the card, because it changes the root."""
    install, session = [HERE / "install-offline", root, bundle], root / "usr/share/sigedge/kiosk/session"
    assert "removed" in run(*install, "--remove")
    assert not session.exists()
    assert "finish the set-up" in run(*install)
    assert "Restart the box" in run(*install)
    assert session.exists()
