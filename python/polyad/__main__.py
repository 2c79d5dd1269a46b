"""The polyad command, which the same shared library holds."""

import sys

from ._library import load, pointers_to


def main() -> int:
    """Run the process's command line, and return its exit status."""
    words = [word.encode(errors=sys.getfilesystemencodeerrors()) for word in sys.argv[1:]]
    return int(load().polyad_main(*pointers_to(words)))


if __name__ == "__main__":
    sys.exit(main())
