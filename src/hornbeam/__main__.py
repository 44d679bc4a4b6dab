"""`python -m hornbeam` runs the command."""

from hornbeam.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
