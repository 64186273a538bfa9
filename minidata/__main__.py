"""`python -m minidata` is the `minidata` command."""

import sys

from minidata.cli import main

if __name__ == "__main__":
    sys.exit(main())
