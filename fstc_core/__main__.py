"""`python -m fstc_core` is the `fstc` command, for where its script is not on the PATH."""

from fstc_core.cli import main

main()
