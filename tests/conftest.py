import os
from pathlib import Path

import pytest

OPTIONAL = {
    "Cython",
    "numba",
    "setuptools",
    "PIL",
    "contourpy",
    "dask",
    "matplotlib",
    "pygame",
    "pymunk",
    "shapely",
    "tqdm",
    "yaml",
    "backports",
    "backports.zstd",
}


@pytest.fixture(scope="session")
def reference():
    """The folder of outside answers and real files that may not be copied into the project."""
    folder = os.environ.get("COLLIDE_REFERENCE")
    if not folder:
        pytest.skip("COLLIDE_REFERENCE is not set")
    return Path(folder)


def skip_if_optional(error):
    """Some platforms have no wheel of these. `make test` installs them all, and skips none."""
    while error is not None:
        if isinstance(error, ModuleNotFoundError) and error.name in OPTIONAL:
            pytest.skip(f"{error.name} is not installed", allow_module_level=True)
        error = error.__cause__


class Module(pytest.Module):
    def collect(self):
        try:
            return super().collect()
        except self.CollectError as error:
            skip_if_optional(error)
            raise


def pytest_pycollect_makemodule(module_path, parent):
    return Module.from_parent(parent, path=module_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except ModuleNotFoundError as error:
        skip_if_optional(error)
        raise
