"""Run the system's own tools."""

import os
import subprocess
from collections.abc import Container
from contextlib import ExitStack
from pathlib import Path

from sigedge.appliance import paths
from sigedge.errors import ApplianceError


class ProgramError(ApplianceError):
    def __init__(self, program: str, status: int, output: str) -> None:
        self.status, self.output = status, output
        last_words = output.strip().rpartition("\n")[2].removeprefix("Error: ")
        super().__init__(f"{program} failed: {last_words or f'status {status}'}")


def run(*arguments: str | Path | bytes, given: str = "", fine: Container[int] = (0,)) -> str:
    """An argument in bytes is a secret: the program gets the name of a file in memory that holds it."""
    with ExitStack() as stack:
        secrets = {item: _in_memory(item, stack) for item in arguments if isinstance(item, bytes)}
        command = [f"/proc/self/fd/{secrets[item]}" if item in secrets else str(item) for item in arguments]
        done = subprocess.run(
            command,
            input=given,
            capture_output=True,
            text=True,
            errors="replace",
            pass_fds=[*secrets.values()],
        )
    if done.returncode not in fine:
        raise ProgramError(Path(command[0]).name, done.returncode, done.stdout + done.stderr)
    return done.stdout.strip()


def run_as_service_user(*arguments: str, release: Path | None = None) -> str:
    """Run a sigedge command on the box's records. Root never opens the case base itself."""
    user = ["setpriv", f"--reuid={paths.USER}", f"--regid={paths.USER}", "--init-groups", "--no-new-privs"]
    settings = ["env", f"SIGEDGE_RELEASE={release or ''}", f"SIGEDGE_HOME={paths.HOME}"]
    try:
        return run(*user, *settings, "sigedge", *arguments)
    except ProgramError as error:
        raise ProgramError(f"sigedge {arguments[0]}", error.status, error.output) from error


def _in_memory(secret: bytes, stack: ExitStack) -> int:
    descriptor = os.memfd_create("secret")
    stack.callback(os.close, descriptor)
    os.write(descriptor, secret)
    return descriptor
