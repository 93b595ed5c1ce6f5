"""Capture thousands of times through the real daemon, and show whether its memory stays flat."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from sigedge.capture.client import CaptureClient
from sigedge.capture.status import CaptureState
from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer
from sigedge_web.demo.paper import photograph

SLIPS = 7
REPORTS = 10
MOST_GROWTH_MB = 5
STALL_SECONDS = 60

# The daemon as `sigedge capture` runs it, but with no pause between frames or wait for still paper.
DAEMON = """
import sys, threading
from pathlib import Path
from sigedge.capture import daemon, acquisition
from sigedge.capture.sources.choice import opener
from sigedge.capture.acquisition import Acquisition
acquisition.STILL_SECONDS = 0
daemon.serve(Path(sys.argv[1]), Acquisition(opener(sys.argv[2]), frame_seconds=0.005), threading.Event())
"""


@click.command(help=__doc__)
@click.option("--captures", type=click.IntRange(REPORTS), default=10_000, show_default=True)
def main(captures: int) -> None:
    slips = [encode_png(photograph(Writer(seed).sign(0), seed)) for seed in range(SLIPS)]
    with tempfile.TemporaryDirectory() as folder:
        home, paper = Path(folder, "home"), Path(folder, "paper.png")
        with subprocess.Popen([sys.executable, "-c", DAEMON, home, f"replay:{paper}"]) as daemon:
            try:
                sizes = _soak(CaptureClient(home), daemon.pid, paper, slips, captures)
            finally:
                daemon.terminate()
    growth = sizes[-1] - sizes[0]
    click.echo(f"Growth since the first report: {growth:+.1f} MB")
    if growth > MOST_GROWTH_MB:
        raise SystemExit(1)


def _soak(client: CaptureClient, pid: int, paper: Path, slips: list[bytes], captures: int) -> list[float]:
    sizes = []
    _wait_for(client, CaptureState.WAITING)
    for count in range(1, captures + 1):
        paper.with_suffix(".part").write_bytes(slips[count % len(slips)])
        paper.with_suffix(".part").replace(paper)
        _wait_for(client, CaptureState.ARRIVED)
        client.preview()
        client.capture()
        if count % (captures // REPORTS) == 0:
            sizes.append(resident_mb(pid))
            descriptors = len(list(Path(f"/proc/{pid}/fd").iterdir()))
            click.echo(f"{count:>7} captures  {sizes[-1]:6.1f} MB  {descriptors} open files")
    return sizes


def _wait_for(client: CaptureClient, state: CaptureState) -> None:
    deadline = time.monotonic() + STALL_SECONDS
    while (status := client.watch()).state != state:
        if time.monotonic() > deadline:
            raise click.ClickException(f"the daemon stalled: {status.fault or status.state}")
        time.sleep(0.01)


def resident_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


if __name__ == "__main__":
    main()
