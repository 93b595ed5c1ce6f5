"""The branch counter: `counter` and its commands."""

import click

from sigedge.cli import counter_accounts, counter_days, counter_slips


@click.group()
def counter() -> None:
    """Check slips and cheques against accounts' mandates."""


counter.add_command(counter_accounts.accounts)
counter.add_command(counter_accounts.suspend)
counter.add_command(counter_accounts.close)
counter.add_command(counter_slips.check)
counter.add_command(counter_slips.show)
counter.add_command(counter_slips.vouch)
counter.add_command(counter_slips.pass_)
counter.add_command(counter_slips.refuse)
counter.add_command(counter_days.batch)
counter.add_command(counter_days.report)
counter.add_command(counter_days.approval)
