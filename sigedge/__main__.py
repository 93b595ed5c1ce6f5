"""`python -m sigedge` is the `sigedge` command."""

from sigedge.cli import main

main(prog_name="sigedge")
