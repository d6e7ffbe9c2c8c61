"""The manual's examples run, print what they show, and cover the public names.

A page's blocks run in order and share their names. In a `python` block, a comment after
`print(...)` is what it prints. A `pycon` block is a doctest. In a `console` block, the lines after
a `collide` command are its output.
"""

import doctest
import inspect
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest

import collide
from collide.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_python(code, page, first_line, names):
    lines = page.read_text("utf-8").splitlines()

    def checked_print(*values, **options):
        output = StringIO()
        print(*values, **options, file=output)
        number = inspect.currentframe().f_back.f_lineno
        if shown := lines[number - 1].partition("  # ")[2]:
            assert output.getvalue() == shown + "\n", f"{page.name}:{number}"

    names["print"] = checked_print
    exec(compile("\n" * first_line + code, page, "exec"), names)


def run_doctest(code, page, first_line, names):
    names.pop("print", None)
    test = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), first_line)
    assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
    names.update(test.globs)


def run_commands(code, page, first_line, names):
    for command, shown in re.findall(r"^\$ collide (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
        with redirect_stdout(StringIO()) as output, redirect_stderr(output):
            status = main(shlex.split(command))
        assert output.getvalue() == shown, f"{page.name}: collide {command}"
        assert status == (2 if "collide: error:" in shown else 0)


RUNNERS = {"python": run_python, "pycon": run_doctest, "console": run_commands}


def run_page(page):
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if language in RUNNERS:
            RUNNERS[language](code, page, text.count("\n", 0, block.start(2)), names)
        else:
            assert not re.search(r"^(\$ )?collide ", code, re.MULTILINE), "use a console block"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    run_page(page)


@pytest.mark.parametrize(
    "block",
    ["python\nprint(1 + 1)  # 3", "pycon\n>>> 1 + 1\n3", "console\n$ collide info absent\nfine"],
)
def test_a_wrong_output_is_caught(block, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"Text.\n\n```{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(page)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_in(target), f"{path}#{anchor}"


def names_in_code(*pages):
    text = "".join((ROOT / "docs" / page).read_text("utf-8") for page in pages)
    return set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", BLOCK.sub("", text)))))


def test_the_reference_has_every_public_name():
    assert set(collide.__all__) - names_in_code("api.md") == set()


def test_the_manual_has_every_public_member():
    modules = (collide, collide.cocos, collide.plot)
    public = {name: getattr(module, name) for module in modules for name in module.__all__}
    classes = [value for value in (*public.values(), collide.Rect) if isinstance(value, type)]
    members = {name for kind in classes for name in dir(kind) if not name.startswith("_")}
    members -= {*dir(tuple), *dir(dict), *dir(ValueError)}
    pages = "api.md", "cocos.md", "editor-files.md", "maps.md", "pictures-and-neighbours.md"
    assert {*public, *members} - names_in_code(*pages) == set()
