"""`python -m milepost` is the `milepost` command."""

from milepost.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
