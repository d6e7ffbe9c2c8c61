"""Optional dependencies are imported where they are used, inside `needs_extra`."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turns a failed import into an error that names what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0].replace("PIL", "Pillow")
        raise ModuleNotFoundError(
            f'{package} is not installed: run pip install "collide2d[{extra}]"', name=error.name
        ) from error
