"""The command line that the benchmarks share: choose rows, print their results, save them."""

import argparse
import json
import os
import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import collide

HEADINGS = ("Work", "Ours", "Fastest peer", "Its time", "Ratio", "Target", "Met")
PEERS = (
    "numpy",
    "pygame-ce",
    "shapely",
    "pymunk",
    "Box2D",
    "numba",
    "scipy",
    "geoindex-rs",
    "pyb2d3",
)


def make_parser(description, seconds):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "filters",
        nargs="*",
        help='run the rows whose name holds every word of some filter, as in "pairs OBBs" lidar',
    )
    parser.add_argument("--list", action="store_true", help="name the rows and run nothing")
    parser.add_argument("--markdown", action="store_true", help="print a Markdown table")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the results")
    parser.add_argument("--seconds", type=float, default=seconds, help="time to spend on a row")
    return parser


def select(rows, filters):
    wanted = [text.lower().split() for text in filters] or [[]]
    chosen = [
        row
        for row in rows
        if any(all(word in row.name.lower() for word in words) for words in wanted)
    ]
    if not chosen:
        raise SystemExit(f"no row matches {filters}; --list names them")
    return chosen


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def quantity(value, unit="s"):
    if unit != "s":
        return f"{number(value)} {unit}"
    for scale, name in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if value >= scale:
            return f"{number(value / scale)} {name}"
    return f"{number(value * 1e9)} ns"


def cells(result):
    if result.disagreement:
        return result.name, "", "", "", "", "", f"ANSWERS DIFFER from {result.disagreement}"
    met = {True: "yes", False: "NO", None: ""}[result.met]
    ours = quantity(result.ours, result.unit)
    if not result.peers:
        limit = "" if result.target is None else f"≤ {quantity(result.target, result.unit)}"
        return result.name, ours, "", "", "", limit, met
    peer = result.fastest_peer
    target = "" if result.target is None else f"{number(result.target)}x"
    ratio = f"{number(result.ratio)}x"
    return result.name, ours, peer, quantity(result.peers[peer]), ratio, target, met


def print_table(results, name_width, markdown):
    """Print each result as it arrives, and return them all."""
    if markdown:
        line = "| " + " | ".join(["{}"] * len(HEADINGS)) + " |"
    else:
        line = f"{{:<{name_width}}} {{:>10}}  {{:<30}} {{:>9}} {{:>7}} {{:>10}}  {{}}"
    print(line.format(*HEADINGS))
    if markdown:
        print("|---|--:|---|--:|--:|--:|---|")
    printed = []
    for result in results:
        print(line.format(*cells(result)).rstrip(), flush=True)
        printed.append(result)
    return printed


def save(results, path):
    machine = {
        "platform": platform.platform(),
        "cores": os.cpu_count(),
        "instruction_set": collide.instruction_set,
        "python": platform.python_version(),
        **{name: version(name) for name in PEERS},
    }
    rows = [asdict(result) | {"ratio": result.ratio, "met": result.met} for result in results]
    path.write_text(json.dumps({"machine": machine, "rows": rows}, indent=1) + "\n")


def finish(results, path):
    """Sum up and save. A missed target depends on the machine; only a wrong answer is a failure."""
    judged = [result.met for result in results if result.met is not None]
    print(f"\n{sum(judged)} of {len(judged)} targets met ({collide.instruction_set}).")
    if path:
        save(results, path)
    if any(result.disagreement for result in results):
        raise SystemExit("Some answers differ from a peer's.")
