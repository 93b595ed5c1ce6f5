"""Where the `sigedge` command starts, and `python -m sigedge` too."""

import atexit
import gc


def run() -> None:
    # Loading modules makes many objects and no garbage, yet collecting took a sixth of a short command.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    from sigedge.cli import main

    main(prog_name="sigedge")


if __name__ == "__main__":
    run()
