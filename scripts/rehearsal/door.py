"""Everybody who comes signs a slip at the door, and does whatever the screen asks."""

import itertools
from pathlib import Path

import numpy as np
from numpy.random import Generator

from rehearsal.cast import Part, Seat
from sigedge.arrays import Pixels
from sigedge_web.demo.paper import lay, photograph
from support import scenes
from support.processes import Browser, found


class Door:
    def __init__(self, screen: Browser, replayed: Path) -> None:
        self._screen, self._replayed, self._placings = screen, replayed, itertools.count()

    def admit(self, seats: list[Seat], rng: Generator) -> None:
        for seat in sorted(seats, key=lambda _: rng.random()):
            if seat.part != Part.ABSENT:
                self._check_in(seat, gives_id=seat.part == Part.GENUINE and rng.random() < 0.5)

    def _check_in(self, seat: Seat, gives_id: bool) -> None:
        """An impostor takes every chance: first without an ID, and each time with a fresh signature."""
        signatures = seat.signatures()
        signature = next(signatures)
        then = self._show(signature, seat.person_id if gives_id else "")
        while then != "next":
            is_same_slip = then == "ask_for_id" and seat.part == Part.GENUINE
            gives_id |= then == "ask_for_id"
            signature = signature if is_same_slip else next(signatures)
            then = self._show(signature, seat.person_id if gives_id else "")

    def _show(self, signature: Pixels, person_id: str) -> str:
        """What the screen does next."""
        cover = scenes.cover_of(scenes.cropped(signature), 760, 440)
        lay(photograph(np.asarray(255 - 255 * cover, np.uint8), next(self._placings)), self._replayed)
        self._screen.await_camera("arrived", "/watch")
        page = self._screen.post("/check", person_id=person_id).decode()
        self._replayed.unlink()
        self._screen.await_camera("waiting", "/watch")
        return found(r'data-then="(\w+)"', page)
