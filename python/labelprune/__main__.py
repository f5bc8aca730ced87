"""The `labelprune` command."""

import signal
import sys

from labelprune import _native


def main() -> int:
    # The command handles Ctrl-C itself, but only where nobody else does.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
