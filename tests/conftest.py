import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of outside answers and real files that may not be copied into the project."""
    folder = os.environ.get("COLLIDE_REFERENCE")
    if not folder:
        pytest.skip("COLLIDE_REFERENCE is not set")
    return Path(folder)
