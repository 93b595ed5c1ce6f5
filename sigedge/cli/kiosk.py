"""The programs that keep running: `serve`, `capture` and `demo`."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from wsgiref.types import WSGIApplication

import click

import sigedge
from sigedge.cli.home import chosen_home
from sigedge.cli.output import show_progress

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port on 127.0.0.1; 0 takes any free one.",
)


@click.command()
@_port_option
@click.option("--demo-folder", type=click.Path(path_type=Path), hidden=True)
def serve(port: int, demo_folder: Path | None) -> None:
    """Run the kiosk, for a browser on this machine."""
    with _until_stopped():
        from sigedge import tasks
        from sigedge.capture.client import CaptureClient
        from sigedge.folders import plugged_in_sticks
        from sigedge_web import create_app, server, upkeep
        from sigedge_web.doctor.rescue import RescueSwitch, create_rescue
        from sigedge_web.sync import plugging_in

        home = chosen_home()

        @contextmanager
        def kiosk(base: "sigedge.CaseBase") -> Iterator[WSGIApplication]:
            app = create_app(base, CaptureClient(home), sticks=plugged_in_sticks, demo_folder=demo_folder)
            with upkeep.running(base), plugging_in.watching(app):
                yield app

        switch = RescueSwitch(home, kiosk, partial(create_rescue, sticks=plugged_in_sticks), show_progress)
        with closing(switch) as app, ExitStack() as on_exit:
            on_exit.callback(tasks.stop_all)
            server.serve(
                app, port, lambda address: click.echo(f"The kiosk is at {address} (Ctrl-C stops it)")
            )


@click.command()
@click.option(
    "--source",
    metavar="SOURCE",
    envvar="SIGEDGE_SOURCE",
    show_envvar=True,
    help="auto, picamera, usb[:DEVICE], scanner[:DEVICE], feeder[:DEVICE], folder:PATH or replay:PATH."
    " Without it, the daemon follows `sigedge settings source`.",
)
@click.option(
    "--scan-option",
    "scan_options",
    multiple=True,
    metavar="OPTION",
    help="Passed on to scanimage, as in --scan-option=--resolution=300. May be repeated.",
)
def capture(source: str | None, scan_options: tuple[str, ...]) -> None:
    """Run the daemon that owns the camera or scanner."""
    with _until_stopped():
        from sigedge.capture import daemon
        from sigedge.capture.acquisition import Acquisition
        from sigedge.capture.sources.choice import SourceChoice, opener

        logging.basicConfig(level=logging.INFO, format="%(message)s")
        if source is None:
            setting = SourceChoice(chosen_home(), scan_options)
            station = Acquisition(setting.open, is_outdated=setting.is_outdated)
        else:
            station = Acquisition(opener(source, scan_options))
        daemon.serve(chosen_home(), station, threading.Event())


@click.command()
@_port_option
@click.option(
    "--job",
    type=click.Choice(["general", "exams", "counter"]),
    default="general",
    show_default=True,
    help="The job to begin with.",
)
def demo(port: int, job: str) -> None:
    """Try the kiosk on synthetic people, with no hardware and nothing kept."""
    with _until_stopped():
        from sigedge.jobs import Job
        from sigedge_web.demo import processes

        if processes.run(port, Job(job), show_progress):
            raise SystemExit(1)


@contextmanager
def _until_stopped() -> Iterator[None]:
    """The first signal to stop unwinds the block, and later ones cannot interrupt its cleaning up."""

    def stop(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        for number in _STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # spare nohup
                signal.signal(number, stop)
        yield
