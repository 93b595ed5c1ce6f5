"""How the counter's commands show a slip."""

from typing import TYPE_CHECKING

import click

from sigedge.cli.output import echo_json

if TYPE_CHECKING:
    from sigedge.counter.standing import Standing


def tell(standing: "Standing", as_json: bool = False) -> None:
    from sigedge.counter import wording
    from sigedge.text import written_amount

    slip, grounds, summary = standing.slip, standing.grounds, wording.summary(standing)
    if as_json:
        signatories = [
            {
                "person_id": each.person_id,
                "signed": each.signed.name.lower(),
                "bar": each.bar,
                "counts": each.counts,
            }
            for each in grounds.tally.lines
        ]
        amount = written_amount(slip.amount).replace(",", "")
        typed = {"account": slip.account, "amount": amount, "reference": slip.reference}
        found = {
            "rule": grounds.rule,
            "met": grounds.is_met,
            "signatories": signatories,
            "flags": grounds.flags,
        }
        echo_json(**typed, state=standing.state, summary=summary, **found, problem=slip.problem)
        return
    what = f"{slip.reference} on {slip.account or 'no account'} for {written_amount(slip.amount)}"
    click.echo(f"{what}: {wording.STATES[standing.state]}. {summary}")
    rule = [f"Rule: {grounds.rule} ({grounds.scope})"] if grounds.rule else []
    for line in (*rule, *wording.signatures(standing), *wording.remarks(standing)):
        click.echo(f"  {line}")
