"""Where test data lives, and what happens when something optional is absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
SHARED = Path(os.environ.get("OUTLIVE_TEST_SHARED", ROOT.parent / "shared"))


def unavailable(reason):
    """Skip the test, except in CI, which skips nothing."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared(relative):
    """A large public data set that is kept beside the repository, such as "data/dlbcl"."""
    path = SHARED / relative
    if not path.exists():
        unavailable(f"{relative} is not in {SHARED}")
    return path
