"""Makes `python -m unolab` the same program as the `unolab` command."""

from unolab.cli import main

main()
