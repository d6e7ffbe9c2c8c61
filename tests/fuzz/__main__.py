"""Runs cases for a time or up to a count, and lists each kind of fault with seeds that show it."""

import argparse
import itertools
import math
import random
import sys
import time
from collections import Counter, defaultdict

from fuzz.targets import TARGETS, run_case, target_of
from fuzz.watcher import Watcher


def parsed_arguments():
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--cases", type=int, help="run this many, however long they take")
    parser.add_argument("--patience", type=float, default=20, help="seconds that make a hang")
    parser.add_argument("--start", type=int, default=random.randrange(10**9), help="first seed")
    parser.add_argument("--only", nargs="+", choices=[target.__name__ for target in TARGETS])
    parser.add_argument("--replay", type=int, metavar="SEED", help="print each call of one case")
    return parser.parse_args()


def fuzz(options):
    watcher, faults, cases = Watcher(), defaultdict(list), Counter()
    deadline = time.monotonic() + (math.inf if options.cases else options.seconds)
    for seed in itertools.count(options.start):
        name = target_of(seed).__name__
        if cases.total() == options.cases or time.monotonic() > deadline:
            break
        if not options.only or name in options.only:
            cases[name] += 1
            if fault := watcher.fault_of(seed, options.patience):
                faults[f"{name}: {fault}"].append(seed)
    watcher.stop()
    for fault, seeds in sorted(faults.items()):
        print(f"{fault} ({len(seeds)} times; --replay {' or '.join(map(str, seeds[:3]))})")
    print(f"{cases.total():,} cases from seed {options.start}: {len(faults)} kinds of fault")
    return bool(faults)


if __name__ == "__main__":
    options = parsed_arguments()
    sys.exit(fuzz(options) if options.replay is None else run_case(options.replay, verbose=True))
