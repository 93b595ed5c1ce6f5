"""The library's calls."""

from collections.abc import Callable, Iterator
from functools import partial

import sigedge
from benchmarks.latency.commands import write_pictures
from benchmarks.latency.timing import Plan, Timing, timed
from benchmarks.signers import enrolled
from support.processes import Site

_SPECIMENS, _REPEATS = 5, 9


def signet(plan: Plan, site: Site) -> Iterator[Timing]:
    """A check, from pixels to decision, in turn with one forward pass of SigNet."""
    network, verify, identify = Timing("SigNet"), Timing("`verify`"), Timing("`identify`")
    forward_pass = _signet_pass()
    with enrolled(plan.signers, _SPECIMENS) as base:
        for signer in plan.signers:
            first, second = signer.queries(_SPECIMENS, 2)
            network.add(forward_pass)
            verify.add(partial(base.verify, signer.person_id, first))
            identify.add(partial(base.identify, second))
    for each in network, verify, identify:
        each.note = (
            f"{each.median / network.median:.2f} and {each.slow / network.median:.2f} of SigNet's median"
        )
        yield each


def calls(plan: Plan, site: Site) -> Iterator[Timing]:
    plan.copy_crowd(site)
    write_pictures(site.folder)
    specimens = [site.folder / f"{number}.png" for number in range(3)]
    with sigedge.CaseBase(site.home) as base:
        base.enrol("timed", specimens)
        every: dict[str, Callable[[], object]] = {
            "Open": lambda: sigedge.CaseBase(site.home).close(),
            **{
                f"`{name}`, {file}": partial(check, site.folder / file)
                for name, check in (("identify", base.identify), ("verify", partial(base.verify, "timed")))
                for file in ("thumbnail.png", "50mp.jpg")
            },
            "`explain`": partial(base.explain, "timed", site.folder / "thumbnail.png"),
            "`appraise`, three photographs": partial(base.appraise, "new", specimens),
            "`people`": base.people,
            "`head_count`": base.head_count,
            "`person`": partial(base.person, "timed"),
            "`specimens`, `specimen_image`": lambda: base.specimen_image(base.specimens("timed")[0].key),
            "`rename`": partial(base.rename, "timed", "Renamed"),
        }
        yield from (timed(work, [call] * _REPEATS) for work, call in every.items())
        yield timed("`erase`", [partial(base.erase, "timed")])


def _signet_pass() -> Callable[[], object]:
    """The layers of SigNet (Hafemann, Sabourin and Oliveira, 2017), untrained: good for timing alone."""
    import torch  # here, so that it adds nothing to the memory that the scale benchmark reports
    from torch.nn import Conv2d, Flatten, Linear, MaxPool2d, ReLU, Sequential

    torch.set_num_threads(1)
    network = Sequential(
        *(Conv2d(1, 96, 11, stride=4), ReLU(), MaxPool2d(3, 2)),
        *(Conv2d(96, 256, 5, padding=2), ReLU(), MaxPool2d(3, 2)),
        *(Conv2d(256, 384, 3, padding=1), ReLU(), Conv2d(384, 384, 3, padding=1), ReLU()),
        *(Conv2d(384, 256, 3, padding=1), ReLU(), MaxPool2d(3, 2), Flatten()),
        *(Linear(3840, 2048), ReLU(), Linear(2048, 2048), ReLU()),
    ).requires_grad_(False)
    return partial(network, torch.rand(1, 1, 150, 220))
