"""The `featsmith` command, which lives in the native module."""

import signal
import sys

from ._core import run_command


def main() -> None:
    """Run the command and exit with its status."""
    # Python's own handler would only note Ctrl-C, and raise once the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_command(["featsmith", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
