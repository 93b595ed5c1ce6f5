"""Keep a small case base, stick and backup as this release writes them, for every later one to open.

Run it at a release. The people are synthetic and the keys guard nothing.
"""

import contextlib
import os
import shlex
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from sigedge.cli import main as sigedge
from sigedge.store import identity
from support.formats import BOARD, PASSPHRASE
from support.writers import picture

KEPT = Path(__file__).parents[1] / "tests" / "formats"

# The member has been approved and has not synced yet, so the stick holds everything.
_COMMANDS = """
    admin enrol 0001 1-0.png 1-1.png 1-2.png --name "Synthetic writer 1" --consent in_person
    admin enrol 0002 2-0.png 2-1.png 2-2.png --name "نویسنده ساختگی"
    admin enrol 0003 3-0.png --name Erased
    admin note 0002 "Left-handed"
    admin staff add admin1 --role admin
    admin layout add cheque blank.png --area 50,50,95,90
    admin exam import candidates.csv
    admin counter import mandates.csv
    admin counter check 1001 12.50 R1 2-10.png
    admin erase 0003 --yes
    admin fleet create --name Office
    member fleet join stick --name Hall
    admin fleet approve stick --yes
    admin backup admin.backup
"""


def main() -> None:
    os.environ["SIGEDGE_PASSPHRASE"] = PASSPHRASE
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch.object(identity, "board", return_value=BOARD),
    ):
        _write_inputs()
        for line in _COMMANDS.strip().splitlines():
            if sigedge.main(["--home", *shlex.split(line)], standalone_mode=False):
                raise SystemExit(f"failed: {line}")
        for file in [*Path().glob("?-?.png"), *Path().glob("*.csv"), Path("blank.png")]:
            file.unlink()
        print(shutil.make_archive(str(KEPT / version("sigedge")), "zip"))


def _write_inputs() -> None:
    Path("stick").mkdir()
    for writer, number in [(1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2), (2, 10), (3, 0)]:
        Path(f"{writer}-{number}.png").write_bytes(picture(writer, number))
    blank = np.full((300, 700), 255, np.uint8)
    for row, words in enumerate(
        ["SYNTHETIC BANK 0123456789", "Pay ......... or order", "Amount ......", "Date"]
    ):
        cv2.putText(blank, words, (20, 50 + 60 * row), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 2)
    cv2.imwrite("blank.png", blank)
    seats = (f"000{seat},A{seat},Algebra,Hall A,2027-06-01,09:00\n" for seat in (1, 2, 3))
    Path("candidates.csv").write_text("ID,Seat,Paper,Room,Date,Time\n" + "".join(seats))
    Path("mandates.csv").write_text("Account,Signatory,Rule\n1001,0001; 0002,any one\n")


if __name__ == "__main__":
    main()
