"""Draw the rows of docs/performance.md, from what `python -m benchmarks --json FILE` saved."""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks.report import number

MANUAL = Path("docs/performance.md")
FASTER, SLOWER = "#2b7bba", "#d1603d"


def races_with_peers(rows):
    """Each race in the manual's table, as (name, peer, ratio), the largest gain first."""
    manual = MANUAL.read_text(encoding="utf-8")
    races = [
        (row["name"], min(row["peers"], key=row["peers"].get), row["ratio"])
        for row in rows
        if f"| {row['name']} |" in manual
    ]
    return sorted(races, key=lambda race: -race[2])


def draw(races):
    names, peers, ratios = zip(*races, strict=True)
    figure = Figure(figsize=(10, 0.9 + 0.22 * len(races)), layout="constrained")
    axes = figure.subplots()
    colours = [FASTER if ratio >= 1 else SLOWER for ratio in ratios]
    axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color=colours, height=0.7)
    for place, (peer, ratio) in enumerate(zip(peers, ratios, strict=True)):
        axes.text(max(ratio, 1) * 1.06, place, f"{number(ratio)}x  {peer}", va="center", size=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    ticks = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(min(*ratios, 1) * 0.8, max(ratios) * 6), ylim=(len(races), -1))
    axes.set_xlabel("The fastest peer's time over collide's (log scale)")
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path, nargs="?", default=Path("docs/ratios.svg"))
    options = parser.parse_args()
    figure = draw(races_with_peers(json.loads(options.results.read_text())["rows"]))
    options.picture.parent.mkdir(exist_ok=True)
    # With fixed ids and no date, the same results give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "collide"}):
        figure.savefig(options.picture, metadata={"Date": None})


if __name__ == "__main__":
    main()
