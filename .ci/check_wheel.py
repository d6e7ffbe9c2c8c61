"""Checks that a wheel is small, and holds what users need and nothing else."""

import sys
import zipfile
from pathlib import Path

MAX_BYTES = 2_000_000
SOURCE = Path(__file__).parents[1] / "src"


def faults_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if name.startswith("collide/")}
    plain = {name for name in names if not name.endswith((".so", ".pyd", "/"))}
    wanted = {
        path.relative_to(SOURCE).as_posix()
        for pattern in ("*.py", "*.pyi", "py.typed")
        for path in SOURCE.rglob(pattern)
    }
    yield from (f"lacks {name}" for name in sorted(wanted - plain))
    yield from (f"has no use for {name}" for name in sorted(plain - wanted))
    if wheel.stat().st_size > MAX_BYTES:
        yield f"is over the limit of {MAX_BYTES:,} bytes"


if __name__ == "__main__":
    wheel = Path(sys.argv[1])
    print(f"{wheel.name}: {wheel.stat().st_size:,} bytes")
    sys.exit("\n".join(f"the wheel {fault}" for fault in faults_of(wheel)) or None)
