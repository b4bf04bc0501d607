"""The CLI, with adapters that keep its LC_ALL. The kit itself withholds the locale from them."""

import os

from jevparity.cli import main
from jevparity.ports import environment

environment._FIXED["LC_ALL"] = os.environ["LC_ALL"]
main()
