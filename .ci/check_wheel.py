"""Checks that a wheel holds what users need and nothing else, and with --size that it is small.

The size depends on the compiler, so the release, which uses several, only prints it.
"""

import argparse
import sys
import zipfile
from pathlib import Path

MAX_BYTES = 2_000_000
SHIPPED = ("*.py", "*.pyi", "py.typed", "collide/__init__.pxd", "capi/*.pxd", "capi/*.h")
SOURCE = Path(__file__).parents[1] / "src"


def faults_of(wheel, checks_size=True):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if name.startswith("collide/")}
        entry_points = b"".join(
            archive.read(name) for name in archive.namelist() if name.endswith("entry_points.txt")
        )
    plain = {name for name in names if not name.endswith((".so", ".pyd", "/"))}
    wanted = {
        path.relative_to(SOURCE).as_posix() for pattern in SHIPPED for path in SOURCE.rglob(pattern)
    }
    yield from (f"lacks {name}" for name in sorted(wanted - plain))
    yield from (f"has no use for {name}" for name in sorted(plain - wanted))
    if b"[numba_extensions]" not in entry_points:
        yield "lacks Numba's entry point"
    if checks_size and wheel.stat().st_size > MAX_BYTES:
        yield f"is over the limit of {MAX_BYTES:,} bytes"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--size", action="store_true")
    options = parser.parse_args()
    wheel, faults = options.wheel, faults_of(options.wheel, options.size)
    print(f"{wheel.name}: {wheel.stat().st_size:,} bytes")
    sys.exit("\n".join(f"the wheel {fault}" for fault in faults) or None)
