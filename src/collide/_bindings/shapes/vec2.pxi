# Cocos Creator's vector.

from libc.math cimport atan2, fabs, hypot

from collide._engine.base.rotation cimport axis_at, turned
from collide._engine.base.vec cimport vec


cdef class Vec2:
    """A mutable vector. As in Cocos, a method that gives a vector changes this one."""

    cdef public double x
    cdef public double y

    def __init__(self, double x=0, double y=0):
        self.x, self.y = x, y

    def __len__(self):
        return 2

    def __getitem__(self, key):
        return (self.x, self.y).__getitem__(key)

    def __iter__(self):
        return iter((self.x, self.y))

    def __eq__(self, other):
        if not isinstance(other, Vec2):
            return NotImplemented
        return self.x == other.x and self.y == other.y

    def __repr__(self):
        return f"Vec2({self.x!r}, {self.y!r})"

    def __reduce__(self):
        return type(self), (self.x, self.y)

    def clone(self):
        return Vec2(self.x, self.y)

    def set(self, x, y=None):
        """Takes two numbers, or another vector."""
        self.x, self.y = x if y is None else (x, y)
        return self

    def add(self, Vec2 other not None):
        return self.set(self.x + other.x, self.y + other.y)

    def subtract(self, Vec2 other not None):
        return self.set(self.x - other.x, self.y - other.y)

    def multiplyScalar(self, double factor):
        return self.set(self.x * factor, self.y * factor)

    def negative(self):
        return self.multiplyScalar(-1)

    def normalize(self):
        """A zero vector stays zero."""
        cdef double size = hypot(self.x, self.y)
        return self.set(self.x / size, self.y / size) if size > 0 else self

    def rotate(self, double radians):
        result = turned(vec(self.x, self.y), axis_at(radians))
        return self.set(result.x, result.y)

    def lerp(self, Vec2 to not None, double ratio):
        return self.set(self.x + (to.x - self.x) * ratio, self.y + (to.y - self.y) * ratio)

    def dot(self, Vec2 other not None):
        return self.x * other.x + self.y * other.y

    def cross(self, Vec2 other not None):
        return self.x * other.y - self.y * other.x

    def length(self):
        return hypot(self.x, self.y)

    def lengthSqr(self):
        return self.x * self.x + self.y * self.y

    def signAngle(self, Vec2 other not None):
        """Radians from this vector to the other, counter-clockwise; 0 if either is zero."""
        return atan2(self.cross(other) + 0.0, self.dot(other) + 0.0)

    def angle(self, Vec2 other not None):
        return fabs(self.signAngle(other))

    def equals(self, Vec2 other not None, double epsilon=1e-6):
        """Nearly equal: `epsilon` is relative for numbers over 1."""
        return all([abs(a - b) <= epsilon * max(1, abs(a), abs(b)) for a, b in zip(self, other)])

    @staticmethod
    def squaredDistance(Vec2 a not None, Vec2 b not None):
        return a.clone().subtract(b).lengthSqr()

    @staticmethod
    def distance(Vec2 a not None, Vec2 b not None):
        return hypot(a.x - b.x, a.y - b.y)
