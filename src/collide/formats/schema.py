"""Checks parsed files against a description of their fields.

A rule takes all the values of one field at once, such as every x of every vertex, so that the
loops run in C. Only after a failure does it look at them one by one, to say which is wrong.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import accumulate, chain
from math import hypot
from operator import itemgetter
from typing import Any

from collide._support.text import quoted, shortened

# A tenth of what shapes allow, so that moving a body to its origin cannot fail.
MAX_MAGNITUDE = 1e49

Rule = Callable[[list[Any]], None]


class Fault(Exception):
    """What is wrong with the value at `index` of those given to a rule, at `field` within it."""

    def __init__(self, index: int, problem: str, field: str = "") -> None:
        super().__init__(index, problem, field)
        self.index, self.problem, self.field = index, problem, field

    def __str__(self) -> str:
        return f"{self.field.removeprefix('.')} {self.problem}".strip()


def describe(value: Any) -> str:
    if isinstance(value, str):
        return f"the string {quoted(value)}"
    if isinstance(value, list | dict):
        return "an array" if isinstance(value, list) else "an object"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return shortened(str(value), 30)


def each(is_right: Callable[[Any], object], expected: str) -> Rule:
    """Every value passes a test. This is the slow rule that the others fall back on."""

    def check(values: list[Any]) -> None:
        for index, value in enumerate(values):
            if not is_right(value):
                raise Fault(index, f"must be {expected}, not {describe(value)}")

    return check


def typed(expected: str, *types: type) -> Rule:
    """Where an int is allowed, so is a whole number that is written with a point."""
    allowed = frozenset(types)

    def is_right(value: Any) -> bool:
        is_whole = isinstance(value, float) and value.is_integer()
        return type(value) in allowed or (is_whole and int in allowed)

    find_fault = each(is_right, expected)

    def check(values: list[Any]) -> None:
        if not allowed.issuperset(map(type, values)):
            find_fault(values)

    return check


text = typed("a string", str)
integer = typed("an integer", int)
integer_or_text = typed("an integer or a string", int, str)
flag = typed("true or false", bool)
_numeric = typed("a number", int, float)
_arrays = typed("an array", list)
_in_range = each(lambda value: abs(value) <= MAX_MAGNITUDE, "finite and within 1e49")
_not_negative = each(lambda value: value >= 0, "zero or more")


def number(values: list[Any]) -> None:
    _numeric(values)
    with suppress(OverflowError):
        if hypot(*values) <= MAX_MAGNITUDE:
            return
    _in_range(values)


def amount(values: list[Any]) -> None:
    """Numbers that may not be negative."""
    number(values)
    if min(values, default=0) < 0:
        _not_negative(values)


def array(item: Rule, fits: Callable[[int], bool] | None = None, expected: str = "") -> Rule:
    """Arrays of `item`. `expected` puts in words which lengths fit."""

    def check(values: list[Any]) -> None:
        _arrays(values)
        if fits and not all(map(fits, set(map(len, values)))):
            index = next(i for i, value in enumerate(values) if not fits(len(value)))
            raise Fault(index, f"must have {expected}, not {len(values[index])}")
        try:
            item(list(chain.from_iterable(values)))
        except Fault as fault:
            starts = [0, *accumulate(map(len, values))]
            index = bisect_right(starts, fault.index) - 1
            field = f"[{fault.index - starts[index]}]{fault.field}"
            raise Fault(index, fault.problem, field) from None

    return check


def _objects(values: list[Any]) -> None:
    if not all(issubclass(kind, dict) for kind in set(map(type, values))):
        each(lambda value: isinstance(value, dict), "an object")(values)


def _column(records: list[Any], key: str, required: bool) -> list[Any]:
    with suppress(KeyError):
        return list(map(itemgetter(key), records))
    if required:
        index = next(i for i, fields in enumerate(records) if key not in fields)
        raise Fault(index, "is missing", f".{key}")
    return [fields[key] for fields in records if key in fields]


def record(
    required: Mapping[str, Rule],
    optional: Mapping[str, Rule] | None = None,
    either: Mapping[str, Rule] | None = None,
) -> Rule:
    """Objects with all the `required` fields and at least one of `either`. Others are ignored."""
    alternatives = either or {}
    rules = {**required, **alternatives, **(optional or {})}

    def check(values: list[Any]) -> None:
        _objects(values)
        all_have_one = not alternatives
        for key, rule in rules.items():
            column = _column(values, key, key in required)
            all_have_one |= key in alternatives and len(column) == len(values)
            try:
                rule(column)
            except Fault as fault:
                index = [i for i, fields in enumerate(values) if key in fields][fault.index]
                raise Fault(index, fault.problem, f".{key}{fault.field}") from None
        if not all_have_one and any(lacking := list(map(set(alternatives).isdisjoint, values))):
            raise Fault(lacking.index(True), f"must have {' or '.join(alternatives)}")

    return check


def tagged(tag: str, kinds: Mapping[str, Rule], optional: Mapping[str, Rule]) -> Rule:
    """Objects whose `tag` field says which of several rules they follow."""
    shared = record({tag: each(tuple(kinds).__contains__, " or ".join(kinds))}, optional)

    def check(values: list[Any]) -> None:
        shared(values)
        for kind, rule in kinds.items():
            indices = [i for i, fields in enumerate(values) if fields[tag] == kind]
            try:
                rule([values[i] for i in indices])
            except Fault as fault:
                raise Fault(indices[fault.index], fault.problem, fault.field) from None

    return check


point = record({"x": number, "y": number})
