"""Time every path, and rank the worst. Rows with n= give the time for one of the n, but for pairs.

"interiors" is intersects(touching=False), "margin" is intersects(margin=) and "turning" is
sweep(turn=). In "circle/" and "/circle" the slash picks the first or the second shape.
"""

from dataclasses import replace

from benchmarks import report
from benchmarks.harness import measure, run_race
from benchmarks.matrix import cocos, crowds, objects, queries
from benchmarks.overlap import octagon_arrays

BAR_RATIO = 3


def against_the_bar(results):
    """The results beside `shapely.intersects` on ready octagons, as timed here and now."""
    _, peers = run_race(octagon_arrays(), seconds=0.2)
    bar = {"shapely, on octagons": min(peers.values())}
    return [replace(result, peers=bar, target=BAR_RATIO) for result in results]


def rankings(rows, results):
    timed = [result for result in results if not result.disagreement]
    bulk = {row.name for row in rows if isinstance(row, queries.BulkRow)}
    raced = [result for result in timed if result.peers]
    barred = against_the_bar([result for result in timed if result.name in bulk])
    alone = [result for result in timed if not result.peers and result.name not in bulk]
    return {
        "Against the fastest peer": sorted(raced, key=lambda result: result.ratio),
        "Against a third of shapely's octagon test": sorted(barred, key=lambda r: r.ratio),
        "With nothing to compare": sorted(alone, key=lambda result: -result.ours),
        "Answers that differ": [result for result in results if result.disagreement],
    }


def main():
    parser = report.make_parser(__doc__, seconds=0.01)
    parser.add_argument("--top", type=int, default=30, help="rows to print of each ranking")
    parser.add_argument(
        "--full", action="store_true", help="every size and layout for every pair: use filters"
    )
    options = parser.parse_args()
    parts = queries, cocos, crowds, objects
    rows = report.select(
        [row for part in parts for row in part.rows(options.full)], options.filters
    )
    if options.list:
        print(*(row.name for row in rows), sep="\n")
        return
    results = [measure(row, options.seconds) for row in rows]
    for title, ranked in rankings(rows, results).items():
        if ranked:
            missed = sum(result.met is False for result in ranked)
            print(f"\n{title}: {len(ranked):,} rows, {missed:,} short of the mark\n")
            worst = ranked[: options.top]
            report.print_table(worst, max(len(each.name) for each in worst), options.markdown)
    report.finish(results, options.json)


main()
