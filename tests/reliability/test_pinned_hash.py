"""Every build, on every machine, gives the same bits for every query on one scene.

After a change that is meant to alter results, pin them again:

    PYTHONPATH=src:tests python tests/reliability/test_pinned_hash.py > tests/data/pinned_hash.txt

The last line is the hash of it all. The others tell which queries changed.
"""

import hashlib
import subprocess
import sys
from pathlib import Path

import pytest
from support.children import child_environment
from support.fixed_scene import TOPICS, Scene, as_bytes

from collide._core import INSTRUCTION_SETS

PINNED = Path(__file__).parents[1] / "data" / "pinned_hash.txt"


def hash_lines():
    scenes, whole = [Scene(on_grid=True), Scene(on_grid=False)], hashlib.sha256()
    for topic in TOPICS:
        data = b"".join(as_bytes(scene.answers(topic)) for scene in scenes)
        whole.update(data)
        yield f"{hashlib.sha256(data).hexdigest()[:16]} {topic}"
    yield whole.hexdigest()


@pytest.mark.parametrize("build", INSTRUCTION_SETS)
def test_results_match_the_pinned_hash(build):
    environment = child_environment(COLLIDE_CPU=build)
    output = subprocess.check_output([sys.executable, __file__], env=environment, text=True)
    assert output.splitlines() == PINNED.read_text().splitlines()


if __name__ == "__main__":
    print(*hash_lines(), sep="\n")
