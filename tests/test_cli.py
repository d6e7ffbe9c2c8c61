"""The command line, and the demo."""

import json
import subprocess
import sys

import pytest
from body_files import EXAMPLES, MAKERS, document, encoded, written

from collide.cli import main


@pytest.fixture
def run(capsys):
    def run(*words):
        status = main(list(map(str, words)))
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize(
    ("x", "y", "answer"),
    [("-20", "-10", "hit"), ("-2.4e1", "-12.", "hit"), ("-24.5", "-1E-3", "miss")],
)
def test_hit(run, tmp_path, kind, x, y, answer):
    placement = ("--size", 64, 32, "--anchor", 0.5, 0.5)
    assert run("hit", written(tmp_path, kind), "hero", x, y, *placement) == (0, f"{answer}\n", "")


def test_hit_in_file_units(run, tmp_path):
    assert run("hit", written(tmp_path, "body_editor"), "hero", -0.3, 0)[1] == "hit\n"


def test_info(run, tmp_path):
    root = document("body_editor", "two\nlines \x1b[31m")
    root["rigidBodies"].append({"name": "blank", "polygons": [], "circles": []})
    path = tmp_path / "bodies.json"
    path.write_bytes(encoded(root))
    assert run("info", path)[1].splitlines() == [
        "Physics Body Editor JSON, 2 bodies",
        r"  two\nlines \x1b[31m: 1 piece, 1 circle, x -0.375 to 0.375, y -0.0625 to 0.3125 "
        r"image widths, image art\hero.png",
        "  blank: 0 pieces, 0 circles [empty]",
    ]
    first, blank = json.loads(run("info", path, "--json")[1])["bodies"]
    assert (first["name"], first["pieces"], first["circles"]) == ("two\nlines \x1b[31m", 1, 1)
    assert (blank["bounds"], blank["problems"]) == (None, ["empty"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "required: COMMAND"),
        ("info absent.json", "absent.json: No such file"),
        ("info bad.json", "bad.json: not valid JSON"),
        ("hit p2.bodies hreo 0 0", "no body is named 'hreo'; nearest: 'hero'"),
        ("hit p2.bodies hero 0", "required: Y"),
        ("hit p2.bodies hero 0 north", "invalid float value: 'north'"),
        ("hit p2.bodies hero 0 -inf", "y must be finite"),
        ("hit p2.bodies hero 0 0 --size 0 1", "width must be positive"),
        ("hit p2.bodies hero 0 0 --anchor 0.5 0.5", "pass --size W H"),
    ],
)
def test_errors_are_one_line(run, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, "p2")
    (tmp_path / "bad.json").write_text("{")
    status, out, err = run(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def test_running_the_module():
    done = python("-m", "collide", "hit", EXAMPLES / "bodies.json", "ship", "0", "-0.1")
    assert (done.returncode, done.stdout) == (0, "hit\n")
    assert python("-m", "collide", "hit").returncode == 2


def test_the_demo():
    done = python(EXAMPLES / "demo.py")
    assert done.stdout.count("hits of 1,000,000") == 3, done.stderr
