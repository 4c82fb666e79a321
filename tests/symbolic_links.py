"""Windows lets only some users make symbolic links."""

from contextlib import suppress
from pathlib import Path

import pytest


def try_to_link(name, target):
    with suppress(OSError):
        Path(name).symlink_to(target)


def skip_unless_linked(name):
    if not Path(name).is_symlink():
        pytest.skip("this user cannot make symbolic links")
