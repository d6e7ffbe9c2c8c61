"""Makes calls, and raises `Fault` for a result or an exception that no input should give."""

import math
import sys

import numpy as np

from collide import (
    Contact,
    Contacts,
    Nearest,
    RayHit,
    RayHits,
    ShapeArray,
    Slide,
    SweepHit,
    SweepHits,
    Walk,
)

REFUSALS = (ValueError, TypeError)


class Fault(Exception):
    """Its message names the kind of fault, and holds no values, so that like faults group."""


class Refused(Exception):
    """The input was turned down in an allowed way."""


def expect(condition, fault):
    if not condition:
        raise Fault(fault)


class Caller:
    def __init__(self, verbose=False):
        self.verbose = verbose

    def __call__(self, function, *arguments, may_raise=(), **options):
        name = getattr(function, "__qualname__", None) or repr(function)
        if self.verbose:  # before the call, which may never return
            listed = [*map(shown, arguments), *(f"{k}={shown(v)}" for k, v in options.items())]
            print(f"{name}({', '.join(listed)})", flush=True)
        try:
            result = function(*arguments, **options)
        except may_raise as error:
            expect(str(error), f"{name}: an error without a message")
            raise Refused from error
        except Exception as error:
            raise Fault(f"{name}: raised {type(error).__name__}") from error
        if self.verbose:
            print(f"    # {shown(result)[:300]}")
        if flaw := flaw_in(result):
            raise Fault(f"{name}: {flaw}")
        return result

    def attempt(self, function, *arguments, may_raise=REFUSALS, **options):
        """None if the input is refused."""
        try:
            return self(function, *arguments, may_raise=may_raise, **options)
        except Refused:
            return None


def shown(value):
    try:
        if isinstance(value, ShapeArray):
            return f"{type(value).__name__}<{value.shape}: {list(value.ravel())[:9]}>"
        with np.printoptions(floatmode="unique", linewidth=sys.maxsize):
            return repr(value)
    except (*REFUSALS, RecursionError):
        return f"<{type(value).__name__}>"


def flaw_in(result):
    """Only the points of a miss may be NaN, and a normal has length one or zero."""
    match result:
        case float():
            return "NaN" if math.isnan(result) else None
        case np.ndarray():
            return "NaN" if result.dtype == float and np.isnan(result).any() else None
        case Contact() | Contacts():
            return flaw_in_hit(result, result.depth, sys.float_info.max, result.points)
        case RayHit() | RayHits():
            return flaw_in_hit(result, result.distance, math.inf, result.point)
        case SweepHit() | SweepHits():
            return flaw_in_hit(result, result.fraction, 1, result.point)
        case Slide() | Walk() | Nearest() | list():
            return next(filter(None, map(flaw_in, result)), None)
    return None


def flaw_in_hit(result, amount, most, points):
    hit = np.asarray(getattr(result, "hit", True))
    length = np.hypot(*np.moveaxis(np.asarray(result.normal), -1, 0))
    if not np.all((np.asarray(amount) >= 0) & (np.asarray(amount) <= most)):
        return "a depth, distance or fraction is NaN or out of range"
    if not np.isfinite(np.asarray(points)[hit]).all():
        return "a hit's point is not finite"
    if not np.all((length == 0) | (abs(length - 1) < 1e-6)):
        return "a normal's length is not one"
    return None
