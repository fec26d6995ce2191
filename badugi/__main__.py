"""``python -m badugi``."""

from badugi.cli import main

if __name__ == "__main__":
    main(prog_name="badugi")
