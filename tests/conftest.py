import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.paths import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

# Only the tests that ask for Fiji get it; the others must not depend on what is installed.
NAMED_FIJI = os.environ.pop("SPTCLASS_FIJI", None) or os.environ.get("SPTCLASS_TEST_FIJI")
if NAMED_FIJI:
    os.environ["SPTCLASS_TEST_FIJI"] = NAMED_FIJI  # for pytest-xdist's workers


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the public data in ../shared is not here")
    return SHARED


@pytest.fixture(scope="session")
def fiji():
    if not NAMED_FIJI:
        pytest.skip("SPTCLASS_FIJI does not name a Fiji")
    return Path(NAMED_FIJI)
