"""A QEMU machine with one emulated processor and no network device, and a root shell in it."""

import json
import re
import select
import socket
import subprocess
import time
from pathlib import Path
from typing import Any

from PIL import Image

_PATIENCE_SECONDS = 1200


class Guest:
    def __init__(self, work: Path, card: str) -> None:
        self.work, self.card = work, work / f"{card}.img"
        self._machine: subprocess.Popen[bytes] | None = None

    def switch_on(self, *sticks: str, with_screen: bool = False, with_systemd: bool = True) -> None:
        monitor, root = self.work / "monitor", self.work / "root"
        (kernel,), (initrd,) = root.glob("boot/vmlinuz-*"), root.glob("boot/initrd.img-*")
        settings = "root=/dev/vda2 ro console=ttyS0 mitigations=off systemd.default_timeout_start_sec=600"
        settings += " trial.screen" if with_screen else ""
        settings += "" if with_systemd else " init=/opt/bare-shell"
        # Nehalem has no AES instructions, like a Pi 4.
        options = f"""-accel tcg -cpu Nehalem -smp 1 -m 2G -nodefaults -nic none -display none
            -kernel {kernel} -initrd {initrd} -drive file={self.card},format=raw,if=virtio
            -serial file:{self.work}/console.log -serial stdio -qmp unix:{monitor},server,nowait
            -device virtio-vga,id=screen,max_outputs=2,xres=1024,yres=600
            -device qemu-xhci -device usb-tablet"""
        command = ["nice", "qemu-system-x86_64", *options.split(), "-append", settings]
        self._machine = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        time.sleep(3)
        for stick in sticks:
            self.plug_in(stick)
        self.read_until(r"END 0\n")

    def cut_power(self) -> str:
        """Returns its last words."""
        machine, self._machine = self._machine, None
        if not machine:
            return ""
        machine.kill()
        return machine.communicate()[0].decode(errors="replace")

    def run(self, command: str) -> str:
        status, output = self.attempt(command)
        assert status == 0, f"{command}\n{output}"
        return output

    def expect(self, command: str, pattern: str) -> None:
        """Whatever its exit status."""
        output = self.attempt(command)[1]
        assert re.search(pattern, output), f"{command}\n{output}\nis not {pattern}"

    def attempt(self, command: str) -> tuple[int, str]:
        self.send(f"( {command}\n) </dev/null 2>&1; echo END $?")
        output, _, status = self.read_until(r"END \d+\n").rpartition("END ")
        return int(status), output.strip()

    def wait_for(self, condition: str) -> None:
        self.run(f"timeout 1100 sh <<'SH'\nuntil {condition}; do sleep 3; done >/dev/null\nSH")

    def send(self, command: str) -> None:
        assert self._machine
        assert self._machine.stdin
        self._machine.stdin.write(f"{command}\n".encode())

    def read_until(self, pattern: str) -> str:
        assert self._machine
        port = self._machine.stdout
        assert port
        heard, deadline = b"", time.monotonic() + _PATIENCE_SECONDS
        while not re.search(pattern.encode(), heard):
            is_ready = select.select([port], [], [], max(0, deadline - time.monotonic()))[0]
            chunk = port.read(65536) if is_ready else b""
            assert chunk, f"the guest fell silent after {heard!r}"
            heard += chunk
        return heard.decode(errors="replace")

    def plug_in(self, stick: str) -> None:
        self._monitor(f"drive_add 0 if=none,id={stick},format=raw,file={self.work}/{stick}.img")
        self._monitor(f"device_add usb-storage,id=usb-{stick},drive={stick},removable=on")

    def pull_out(self, stick: str) -> None:
        self._monitor(f"device_del usb-{stick}")

    def press(self, *keys: str) -> None:
        for key in keys:
            self._monitor(f"sendkey {key} 30")
            time.sleep(0.5)

    def photograph(self, name: str, display: int = 0) -> Path:
        self._monitor(f"screendump {self.work}/screen.ppm screen {display}")
        Image.open(self.work / "screen.ppm").save(file := self.work / f"{name}.png")
        return file

    def _monitor(self, line: str) -> None:
        requests: list[dict[str, Any]] = [
            {"execute": "qmp_capabilities"},
            {"execute": "human-monitor-command", "arguments": {"command-line": line}},
        ]
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(self.work / "monitor"))
            replies = (reply for text in connection.makefile() if "return" in (reply := json.loads(text)))
            for request in requests:
                connection.sendall(json.dumps(request).encode())
                answer = next(replies)["return"]
        assert answer.strip() in ("", "OK"), f"{line}: {answer}"
