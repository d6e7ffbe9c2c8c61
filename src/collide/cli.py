"""The `collide` command."""

import argparse
import io
import json
import os
import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

from collide import __version__, instruction_set
from collide._core import Circle, Point, intersects
from collide._support.atomic import write_atomically
from collide._support.extras import needs_extra
from collide._support.images import image_size
from collide._support.text import counted, printable, some
from collide.formats.body import Body, MissingSizeError, checked_size
from collide.formats.loading import load_bodies, unique_names
from collide.formats.maps.overview import drawing_of_map, summary_of_map, summary_text
from collide.formats.saving import needs_size, save_bodies
from collide.formats.sprites import find_sprite
from collide.formats.tracing import trace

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
    parser = _Parser(
        prog="collide",
        description="Inspect, test, draw and make body files, and inspect and draw maps.",
    )
    version = f"collide {__version__} ({instruction_set} loops)"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, run: Any, reads_file: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(run=run)
        if reads_file:
            sub.add_argument(
                "file", metavar="FILE", help="a body file; for info and show, a map too"
            )
            sub.add_argument(
                "--units",
                choices=["pixels", "widths"],
                help="what a Physics Body Editor file is stored in, where that is in doubt",
            )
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

    show = command("show", _show)
    show.add_argument("names", metavar="BODY", nargs="*", help="draw only these bodies, or layers")
    _add_output(show, "the picture: .png, .jpg, .svg or .pdf")
    _add_size(show, "every sprite's size, in place of the images' own")
    _add_sprites(show)

    convert = command("convert", _convert)
    convert.add_argument("names", metavar="BODY", nargs="*", help="keep only these bodies")
    _add_output(convert, "the JSON file")
    _add_size(convert, "every sprite's size, for a file in pixels; else the sprites are read")
    _add_sprites(convert)

    tracer = command("trace", _trace, reads_file=False)
    tracer.add_argument("images", metavar="IMAGE", nargs="+", help="a sprite with transparency")
    _add_output(tracer, "the JSON file")
    for option, kind, default, text in [
        ("--tolerance", float, 1, "how far outlines may stray, in pixels"),
        ("--threshold", int, 128, "the least alpha that is opaque"),
        ("--min-area", float, 0, "drop islands and holes of fewer pixels"),
    ]:
        help = f"{text} (default {default})"
        tracer.add_argument(option, type=kind, default=default, metavar="N", help=help)
    tracer.add_argument(
        "--solid", choices=["dark", "light"], help="which pixels count, in place of the opaque ones"
    )
    return parser


def _add_output(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="OUT", help=help)
    parser.add_argument("-f", "--force", action="store_true", help="overwrite OUT if it exists")


def _add_sprites(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sprites",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="PATH",
        help="images, or folders of them, named after their bodies (default: beside FILE)",
    )


def _add_size(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--size", nargs=2, type=float, metavar=("W", "H"), help=help)


def _info(args: argparse.Namespace) -> None:
    """List a file's bodies and their problems, or a map's layers."""
    if summary := summary_of_map(args.file):
        print(json.dumps(summary, indent=2) if args.json else summary_text(summary))
        return
    bodies = load_bodies(args.file, units=args.units)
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
    body = load_bodies(args.file, units=args.units)[args.body]
    size = checked_size(args.size) if args.size else (None, None)
    try:
        shape = body.shape(*size, anchor=args.anchor)
    except MissingSizeError as error:
        raise ValueError(f"{error}: pass --size W H") from None
    print("hit" if intersects(shape, Point(args.x, args.y)) else "miss")


def _show(args: argparse.Namespace) -> None:
    """Draw each body over its sprite, with its origin, or draw a map."""
    from collide._draw.map_picture import render_map
    from collide._draw.sheet import MAX_BODIES, render_sheet

    _check_output(args)
    kind = args.output.suffix[1:].lower() or "png"
    if kind not in ("png", "jpg", "jpeg", "svg", "pdf"):
        raise ValueError(f"{args.output}: a picture's name must end in .png, .jpg, .svg or .pdf")
    if drawn := drawing_of_map(args.file, args.names):
        write_atomically(args.output, render_map(*drawn, kind))
        print(printable(f"Drew {counted(len(drawn.layers), 'layer')} in {args.output}"))
        return
    chosen = _chosen_bodies(args)
    if not chosen:
        raise ValueError(f"{args.file} has no bodies to draw")
    if len(chosen) > MAX_BODIES:
        _note(f"only the first {MAX_BODIES} of {len(chosen):,} bodies are drawn: name the others")
    bodies = list(islice(chosen.values(), MAX_BODIES))
    sprites = _sprites(bodies, args.sprites)
    if bare := [body.name for body, sprite in zip(bodies, sprites, strict=True) if not sprite]:
        _note(f"found no sprite for {some(bare)}: pass --sprites")
    write_atomically(args.output, render_sheet(bodies, sprites, args.size, kind))
    print(printable(f"Drew {counted(len(bodies), 'body', 'bodies')} in {args.output}"))


def _convert(args: argparse.Namespace) -> None:
    """Save any body file as Physics Body Editor JSON."""
    _check_output(args)
    chosen = _chosen_bodies(args)
    bodies = list(chosen.values())
    unsized = []
    for body, sprite in zip(bodies, _sprites(bodies, args.sprites), strict=True):
        if sprite and not body.image_path and not body.frame.in_widths:
            body.image_path, body.folder = str(sprite), Path.cwd()
        if needs_size(body) and not args.size:
            if sprite:
                body.size = image_size(sprite, "trace")
            else:
                unsized.append(body.name)
    if unsized:
        raise ValueError(
            f"{args.file} is in pixels, and no sprite was found to give the size of "
            f"{some(unsized)}: pass --size W H or --sprites"
        )
    _save(args.output, chosen, args.size)


def _trace(args: argparse.Namespace) -> None:
    """Make bodies from sprites' alpha, as Physics Body Editor JSON."""
    with needs_extra("trace"):
        from tqdm import tqdm
    _check_output(args)
    options = {"threshold": args.threshold, "min_area": args.min_area, "solid": args.solid}
    # With disable=None the bar shows only on a terminal.
    with tqdm(args.images, unit="sprite", leave=False, disable=len(args.images) < 2 or None) as bar:
        bodies = [trace(image, args.tolerance, **options) for image in bar]
    names = unique_names([body.name for body in bodies])
    _save(args.output, dict(zip(names, bodies, strict=True)), None)


def _check_output(args: argparse.Namespace) -> None:
    if os.path.lexists(args.output) and not args.force:
        raise ValueError(f"{args.output} exists: pass --force to overwrite it")
    if not args.output.parent.is_dir():
        raise ValueError(f"{args.output}: there is no folder {args.output.parent}")


def _chosen_bodies(args: argparse.Namespace) -> Mapping[str, Body]:
    bodies = load_bodies(args.file, units=args.units)
    return {name: bodies[name] for name in args.names} if args.names else bodies


def _sprites(bodies: list[Body], places: list[Path]) -> list[Path | None]:
    for place in places:
        place.stat()  # a mistyped path is an error, not a sprite that was not found
    if len(bodies) == len(places) == 1 and places[0].is_file():
        return [places[0]]
    return [find_sprite(body, places) for body in bodies]


def _save(path: Path, bodies: Mapping[str, Body], size: Any) -> None:
    save_bodies(path, bodies, size)
    print(printable(f"Saved {counted(len(bodies), 'body', 'bodies')} in {path}"))


def _note(message: str) -> None:
    """Notes are told after success, so that an error stays one line."""
    warnings.warn(message, stacklevel=2)
