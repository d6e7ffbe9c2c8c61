"""Optional dependencies are imported where they are used, inside `needs_extra`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Named one by one, so that the advice works however collide itself was installed.
_PACKAGES = {
    "trace": "pillow contourpy tqdm",
    "plot": "matplotlib pillow",
    "pymunk": "pymunk",
    "maps": "pyyaml pillow" + (" backports.zstd" if sys.version_info < (3, 14) else ""),
}


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turns a failed import into an error that names what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0].replace("PIL", "Pillow")
        raise ModuleNotFoundError(
            f"{package} is not installed: run pip install {_PACKAGES[extra]} "
            f"(the extra collide2d[{extra}])",
            name=error.name,
        ) from error
