"""Run commands, kill them at random moments, and see that nothing acknowledged is lost."""

import functools
import itertools
import os
import random
import shutil
import signal
import time
import traceback
from collections import Counter
from unittest import mock

import cv2
import pytest

from sigedge import CaseBase, encryption
from sigedge.backup import local
from sigedge.cases import index
from sigedge.cli import main as sigedge
from sigedge.store import records
from sigedge.store.database import FILE_NAME, local_backups
from support.backups import flip_a_bit, spoil_picture
from support.fleet import bytes_in, shared_state
from support.processes import PASSWORD, Site
from support.writers import picture

pytestmark = pytest.mark.system

COMMANDS = ("enrol", "import", "erase", "sync", "restore", "maintain", "recover", "mend")
_SPECIMENS = 2


def test_a_killed_command_loses_nothing_and_the_doctor_passes(tmp_path, size):
    cv2.setNumThreads(0)  # its threads would not survive a fork
    Trial(tmp_path, seed=0).run(kills=size(8, 320))


class Trial:
    """Two devices of a fleet, a spare that is restored again and again, and one on a worn card."""

    def __init__(self, folder, seed):
        self._folder, self._chance, self._writers = folder, random.Random(seed), itertools.count(1)
        admin, other = Site(folder, "a"), Site(folder, "b")
        self._homes, self._stick = [admin.home, other.home], admin.stick
        self._enrolled = {home: set() for home in self._homes}  # as acknowledged
        self._erased = set()
        self._seconds = {}
        self.killed = Counter()
        admin.form_fleet(other)
        admin.run("enrol", "backed-up", *self._pictures(folder / "single").iterdir())
        admin.run("backup", folder / "backup")
        self._worn = folder / "worn"
        self._enrolled[self._worn] = set()

    def run(self, kills):
        # Otherwise nearly every kill of a restore would fall while age stretches the passphrase.
        with mock.patch.object(encryption, "decrypted", functools.cache(encryption.decrypted)):
            Site(self._folder, "spare").run("restore", self._folder / "backup")
            while self.killed.total() < kills:
                command = min(COMMANDS, key=lambda each: (self.killed[each], self._chance.random()))
                getattr(self, f"_{command}")(self._chance.choice(self._homes))
        for home in self._homes * 2:
            assert self._command(home, "sync", self._stick, "--yes", kill=False)
        with CaseBase(self._homes[0]) as one, CaseBase(self._homes[1]) as other:
            assert shared_state(one) == shared_state(other)
            ids = {person.person_id for person in one.people()}
        assert set.union(*(self._enrolled[home] for home in self._homes)) <= ids
        assert not ids & self._erased

    def _enrol(self, home, kill=True):
        person = self._pictures(self._folder / "single")
        if self._command(home, "enrol", person.name, *person.iterdir(), kill=kill):
            self._enrolled[home].add(person.name)
        return person.name

    def _import(self, home):
        shutil.rmtree(folder := self._folder / "many", ignore_errors=True)
        ids = {self._pictures(folder).name for _ in range(3)}
        if self._command(home, "import", folder):
            self._enrolled[home] |= ids

    def _erase(self, home):
        person_id = self._enrol(home, kill=False)
        self._enrolled[home].remove(person_id)
        if not self._command(home, "erase", person_id, "--yes"):
            self._command(home, "erase", person_id, "--yes", kill=False)  # or it says that they have gone
        self._erased.add(person_id)
        assert person_id.encode() not in bytes_in(home)

    def _sync(self, home):
        [other] = set(self._homes) - {home}
        self._enrol(other, kill=False)
        assert self._command(other, "sync", self._stick, "--yes", kill=False)
        if self._command(home, "sync", self._stick, "--yes"):
            self._enrolled[home] |= self._enrolled[other]

    def _restore(self, _):
        spare = self._folder / "spare"
        if self._chance.random() < 0.3:
            shutil.rmtree(spare)
        with CaseBase(spare) as base:
            base.enrol("replaced", picture(0, 1))
            before = [person.person_id for person in base.people()]
        is_done = self._command(spare, "restore", self._folder / "backup", "--yes")
        with CaseBase(spare) as base:
            assert [person.person_id for person in base.people()] in [["backed-up"]] + [before] * (
                not is_done
            )

    def _maintain(self, home):
        had_one = bool(local_backups(home))
        self._command(home, "maintain")
        assert [file for file in local_backups(home) if local.is_intact(file)] or not had_one

    def _recover(self, _):
        """Whoever was enrolled since the backup must be there, even after a kill half-way."""
        self._enrol(self._worn, kill=False)
        assert self._command(self._worn, "maintain", kill=False)
        self._enrol(self._worn, kill=False)
        if self._chance.random() < 0.5:
            flip_a_bit(self._worn / FILE_NAME, f'"person_id":"{min(self._enrolled[self._worn])}"'.encode())
        self._command(self._worn, "recover", "--yes", is_repair=True)
        self._require_whole(self._worn)
        assert self._command(self._worn, "copies", "--delete-replaced", "--yes", kill=False)

    def _mend(self, home):
        person_id = self._enrol(home, kill=False)
        assert self._command(home, "maintain", kill=False)
        with CaseBase(home) as base:
            spoil_picture(home / FILE_NAME, base.specimen_image(base.specimens(person_id)[0].key))
        self._command(home, "mend", is_repair=True)

    def _command(self, home, *arguments, kill=True, is_repair=False):
        """Whether it ended well. After a kill, the device must be sound and hold all that it should."""
        command, start = str(arguments[0]), time.monotonic()
        child = _start(home, *arguments)
        if kill and command in self._seconds:
            time.sleep(self._chance.uniform(0, 1.1 * self._seconds[command]))
            os.kill(child, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != -signal.SIGKILL:
            if kill:
                assert status == 0, arguments
                self._seconds.setdefault(command, time.monotonic() - start)
            return status == 0
        self.killed[command] += 1
        if is_repair:  # the damage may still be there
            assert self._command(home, *arguments, kill=False)
        assert os.waitpid(_start(home, "doctor"), 0)[1] == 0, f"doctor fails after {arguments}"
        self._require_whole(home)
        return False

    def _require_whole(self, home):
        with CaseBase(home) as base, base.reading() as db:
            for person_id in self._enrolled.get(home, ()):
                cases = index.cases_of(db, records.key_of(db, person_id))
                assert len(index.features_of(cases)) == _SPECIMENS, person_id
            assert not {person.person_id for person in base.people()} & self._erased

    def _pictures(self, folder):
        writer = next(self._writers)
        (person := folder / f"PERSON-{writer:06}").mkdir(parents=True)
        for number in range(_SPECIMENS):
            (person / f"{number}.png").write_bytes(picture(writer % 20, number))
        return person


def _start(home, *arguments):
    """A fork has its libraries loaded already, so that a kill falls in the work and not in the start-up."""
    if child := os.fork():
        return child
    status = 70
    try:
        os.environ["SIGEDGE_PASSPHRASE"] = PASSWORD
        sigedge.main(["--home", str(home), *map(str, arguments)])
    except SystemExit as end:
        status = int(end.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)
