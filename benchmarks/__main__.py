"""Time collide beside its peers. A ratio is the fastest peer's time over ours."""

from importlib import import_module

from benchmarks import report
from benchmarks.harness import ROWS, measure

TOPICS = [
    "overlap",
    "all_pairs",
    "measures",
    "areas",
    "proximity",
    "casts",
    "movers",
    "grids",
    "maps",
    "lidar",
    "world",
    "platformer",
    "world_casts",
    "growth",
    "poses",
    "outlines",
    "convex",
    "jobs",
    "compiled",
    "memory",
    "files",
]


def main():
    options = report.make_parser(__doc__, seconds=0.5).parse_args()
    for topic in TOPICS:
        import_module(f"benchmarks.{topic}")
    rows = report.select(ROWS, options.filters)
    if options.list:
        print(*(row.name for row in rows), sep="\n")
        return
    results = report.print_table(
        (measure(row, options.seconds) for row in rows),
        name_width=max(len(row.name) for row in rows),
        markdown=options.markdown,
    )
    report.finish(results, options.json)


main()
