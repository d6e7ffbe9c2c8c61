"""The `collide` command."""

import argparse
import io
import json
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from collide._core import intersects
from collide._shapes import Circle, Point
from collide._text import counted, printable
from collide.formats.body import Body, checked_size
from collide.formats.loading import load_bodies

# argparse takes -1 and -.5 for numbers, but these for options.
_ODD_NEGATIVE = re.compile(r"-(\d+\.|(\d+\.?\d*|\.\d+)e[-+]?\d+|inf|infinity|nan)", re.IGNORECASE)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command. An error is one line on stderr, and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = sys.argv[1:] if argv is None else argv
    try:
        args = _parser().parse_args([f" {w}" if _ODD_NEGATIVE.fullmatch(w) else w for w in words])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("default", UserWarning)
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`; Python would flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ValueError, KeyError, OSError, ImportError, MemoryError) as error:
        _tell("error", _message(error))
        return 2
    for warning in caught:
        _tell("note", str(warning.message))
    return 0


def _tell(kind: str, message: str) -> None:
    print(f"collide: {kind}: {printable(message)}", file=sys.stderr)


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error.args[0] if isinstance(error, KeyError) else error) or type(error).__name__


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="collide", description="Inspect, test, draw and make body files.")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, run: Any, reads_file: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        if reads_file:
            sub.add_argument("file", metavar="FILE", help="a body file of any known kind")
        return sub

    info = command("info", _info)
    info.add_argument("--json", action="store_true", help="print JSON, for programs")

    hit = command("hit", _hit)
    hit.add_argument("body", metavar="BODY", help="the body's name")
    hit.add_argument("x", metavar="X", type=float, help="to the right")
    hit.add_argument("y", metavar="Y", type=float, help="upward")
    _add_size(hit, "the sprite's size; without it, X and Y are in the file's units")
    hit.add_argument(
        "--anchor",
        nargs=2,
        type=float,
        metavar=("AX", "AY"),
        help="put (0, 0) at this fraction of the sprite from its bottom-left corner",
    )
    return parser


def _add_size(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--size", nargs=2, type=float, metavar=("W", "H"), help=help)


def _info(args: argparse.Namespace) -> None:
    """List a file's bodies, and point out their problems."""
    bodies = load_bodies(args.file)
    summaries = [_summary(body) for body in bodies.values()]
    if args.json:
        print(json.dumps({"format": bodies.format, "bodies": summaries}, indent=2))
        return
    print(f"{bodies.format}, {counted(len(bodies), 'body', 'bodies')}")
    for summary in summaries:
        print(printable(_summary_line(summary)))


def _summary(body: Body) -> dict[str, Any]:
    shape = body.shape()
    circles = sum(isinstance(part, Circle) for part in shape.parts)
    return {
        "name": body.name,
        "pieces": len(shape.parts) - circles,
        "circles": circles,
        "fixtures": len(body.fixtures),
        "bounds": shape.bounds,
        "unit": "image width" if body.frame.in_widths else "pixel",
        "image_path": body.image_path,
        "anchor": body.anchor,
        "problems": body.problems(),
    }


def _summary_line(summary: dict[str, Any]) -> str:
    facts = [counted(summary["pieces"], "piece"), counted(summary["circles"], "circle")]
    if summary["bounds"]:
        extent = "x {0:.6g} to {2:.6g}, y {1:.6g} to {3:.6g}".format(*summary["bounds"])
        facts.append(f"{extent} {summary['unit']}s")
    if summary["image_path"]:
        facts.append(f"image {summary['image_path']}")
    problems = "".join(f" [{problem}]" for problem in summary["problems"])
    return f"  {summary['name']}: {', '.join(facts)}{problems}"


def _hit(args: argparse.Namespace) -> None:
    """Say whether a point hits a body."""
    body = load_bodies(args.file)[args.body]
    size = checked_size(args.size) if args.size else (None, None)
    try:
        shape = body.shape(*size, anchor=args.anchor)
    except ValueError as error:
        raise ValueError(f"{error}{'' if args.size else ': pass --size W H'}") from None
    print("hit" if intersects(shape, Point(args.x, args.y)) else "miss")
