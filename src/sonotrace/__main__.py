"""`python -m sonotrace`."""

from sonotrace.cli import main

main()
