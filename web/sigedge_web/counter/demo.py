"""The counter in the demo: three accounts, and slips signed for whichever was typed."""

from collections.abc import Callable
from decimal import Decimal

import cv2
import numpy as np
from flask import request

from sigedge import CaseBase
from sigedge.arrays import Pixels
from sigedge.counter import service
from sigedge.counter.assessment import SlipState
from sigedge.counter.figures import SlipFigures
from sigedge.counter.mandates import ALL, ALWAYS, ANY_ONE, AmountBand, Mandate, Signatory, SigningRule, Term
from sigedge.language import N_
from sigedge.synthetic import Writer
from sigedge_web.demo.content import Content, Paper
from sigedge_web.demo.paper import DEMO, SPECIMENS, photograph

_SMALL, _LARGE = AmountBand(highest=Decimal(500)), AmountBand(Decimal("500.01"))
_ACCOUNTS = {
    "1001": ((1,), {AmountBand(): ANY_ONE}),
    "2002": ((2, 3), {_SMALL: ANY_ONE, _LARGE: ALL}),
    "3003": ((4, 5, 6), {AmountBand(): SigningRule(2)}),
}
_GAP = 60  # pixels between two signatures
_PHOTOCOPIED = SPECIMENS + 10**6  # a signing that no other button gives


def prepare(base: CaseBase) -> None:
    """Each account has had one slip, from which the photocopy is made."""
    for number, (seeds, rules) in _ACCOUNTS.items():
        signatories = tuple(Signatory(f"{seed:04}") for seed in seeds)
        mandate = Mandate(tuple(Term(band, ALWAYS, rule, signatories) for band, rule in rules.items()))
        service.open_account(base, DEMO, number, mandate)
        original = photograph(Writer(seeds[0]).sign(_PHOTOCOPIED))
        checked = service.check_slip(base, DEMO, SlipFigures(number, Decimal(120), "000100"), original)
        if checked.state == SlipState.CLEAR:
            service.pass_slip(base, DEMO, checked.slip.key)


def one_above_another(signatures: list[Pixels]) -> Pixels:
    width = max(signature.shape[1] for signature in signatures)
    return np.vstack(
        [
            cv2.copyMakeBorder(each, 0, _GAP, 0, width - each.shape[1], cv2.BORDER_CONSTANT, value=255)
            for each in signatures
        ]
    )


def _paper(label: str, signed: Callable[[list[Writer], int], list[Pixels]]) -> Paper:
    def frame(number: int) -> Pixels:
        seeds, _rules = _ACCOUNTS.get(request.form.get("account", "").strip(), _ACCOUNTS["2002"])
        return photograph(one_above_another(signed(list(map(Writer, seeds)), number)), number)

    return Paper(label, frame, ("counter.slips", "counter.stacks"))


CONTENT = Content(
    prepare,
    [
        _paper(N_("One signs"), lambda writers, n: [writers[0].sign(n)]),
        _paper(N_("Two sign"), lambda writers, n: [writer.sign(n) for writer in writers[:2]]),
        _paper(N_("One signs twice"), lambda writers, n: [writers[0].sign(n), writers[0].sign(n + 10**7)]),
        _paper(N_("Imitation"), lambda writers, n: [writers[0].imitate(n)]),
        _paper(N_("Photocopy"), lambda writers, n: [np.rot90(writers[0].sign(_PHOTOCOPIED), 2 * n)]),
    ],
)
