"""Stands in for a USB camera behind cv2.VideoCapture, with the driver's queue of old frames."""

import time
from collections import deque

import cv2


class Webcam:
    def __init__(self, device, scene):
        self.device, self.scene = device, scene
        self.busy, self.clock = False, time.monotonic
        device.touch()

    def open(self, device, backend):
        assert (device, backend) == (str(self.device), cv2.CAP_V4L2)
        self._queue, self._grabbed = deque(), None
        return self

    def fill_queue(self):
        """What the driver does while nobody reads: four buffers, and one frame on its way."""
        self._queue.extend([(self.scene, self.clock())] * 5)

    def grab(self):
        if self.busy or not self.device.exists():
            return False
        self._grabbed = self._queue.popleft() if self._queue else (self.scene, self.clock())
        return True

    def retrieve(self):
        return True, self._grabbed[0][..., ::-1].copy()

    def get(self, setting):
        return {cv2.CAP_PROP_POS_MSEC: 1000 * self._grabbed[1]}[setting]

    def set(self, setting, value):
        return not self.busy

    def release(self):
        self._grabbed = None
