"""The `labelprune` command."""

import signal
import sys

from labelprune import _native


def main() -> int:
    # The command handles Ctrl-C itself, so Python must not. If the parent left it ignored, it stays so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
