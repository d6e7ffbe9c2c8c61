# Angles and poses, with our own sine and cosine: libm's differ between platforms and do not
# vectorise.
#
# The angle is reduced to within an eighth of a turn of a multiple of pi / 2, by Cody and Waite's
# method, and Taylor series give the rest. An angle within two ulps of a quarter turn counts as
# that quarter turn, so that a box turned by `math.pi / 2` is exactly axis-aligned.

from libc.math cimport fabs
from libc.stdint cimport uint64_t

from collide._engine.base.vec cimport Vec, bits_of, from_bits, vec


cdef extern from * nogil:
    # The most that `rough_line_at` errs by.
    const double ROUGH "1e-5"


cdef struct Pose:
    # A rigid transform: turn about the origin, then move.
    Vec position
    double angle
    Vec axis  # (cosine, sine) of the angle


cdef inline double beyond_quarters(double angle, double quarters) noexcept nogil:
    """What is left of `angle` after that many quarter turns; zero within two ulps of them."""
    # pi / 2 in parts of 23 bits, so that their products with up to 2**30 quarters are exact.
    cdef double rest = angle - quarters * 1.570796251296997
    rest -= quarters * 7.549789415861596e-08
    rest -= quarters * 5.390302529957765e-15
    rest -= quarters * 3.2820035428735005e-22
    cdef double nominal = quarters * 1.5707963267948966
    cdef double two_ulps = from_bits(bits_of(nominal) & (<uint64_t>0x7FF << 52)) * 2.0 ** -51
    cdef bint snaps = (fabs(angle - nominal) <= two_ulps + 1e-323) & (fabs(quarters) <= 1048576)
    return 0.0 if snaps else rest


cdef inline Vec small_axis(double x) noexcept nogil:
    """(cosine, sine) by Taylor series, within an ulp up to an eighth of a turn."""
    cdef double z = x * x, z2 = z * z, z4 = z2 * z2
    cdef double sine = (
        (-1 / 6.0 + z * (1 / 120.0)) + z2 * (-1 / 5040.0 + z * (1 / 362880.0))
        + z4 * ((-1 / 39916800.0 + z * (1 / 6227020800.0)) + z2 * (-1 / 1307674368000.0)))
    cdef double cosine = (
        (1 / 24.0 + z * (-1 / 720.0)) + z2 * (1 / 40320.0 + z * (-1 / 3628800.0))
        + z4 * ((1 / 479001600.0 + z * (-1 / 87178291200.0)) + z2 * (1 / 20922789888000.0)))
    return vec(1.0 + (z2 * cosine - 0.5 * z), x + (x * z) * sine)


cdef inline Vec axis_at(double angle) noexcept nogil:
    """(cosine, sine) of an angle up to MAX_ANGLE, without a branch."""
    # Adding 1.5 * 2**52 rounds to a whole number and leaves it in the low bits.
    cdef double rounded = angle * 0.6366197723675814 + 6755399441055744.0
    cdef uint64_t quadrant = bits_of(rounded)
    cdef Vec small = small_axis(beyond_quarters(angle, rounded - 6755399441055744.0))
    # Odd quadrants swap the cosine and the sine, and the quadrant's bits give their signs.
    cdef uint64_t swap = (bits_of(small.x) ^ bits_of(small.y)) & (0 - (quadrant & 1))
    return vec(from_bits(bits_of(small.x) ^ swap ^ ((quadrant + 1) >> 1 << 63)) + 0.0,
               from_bits(bits_of(small.y) ^ swap ^ (quadrant >> 1 << 63)) + 0.0)


cdef inline Vec rough_line_at(double angle) noexcept nogil:
    """Within ROUGH of `axis_at` or of its opposite, in half the time. It is for filters only."""
    cdef double halves = (angle * 0.3183098861837907 + 6755399441055744.0) - 6755399441055744.0
    cdef double x = angle - halves * 3.141592653589793, z = x * x
    # Fitted to a quarter turn each way, where they err by under 8e-6 and 1e-6.
    return vec(0.9999932953 + z * (-0.4999124398 + z * (0.0414877481 + z * -0.0012712095)),
               x * (0.9999966159 + z * (-0.1666482838 + z * (0.0083063252 + z * -0.0001836365))))


cdef inline Vec turned(Vec v, Vec axis) noexcept nogil:
    return vec(v.x * axis.x - v.y * axis.y, v.x * axis.y + v.y * axis.x)


cdef inline Pose pose_at(double x, double y, double angle) noexcept nogil:
    cdef Pose pose
    pose.position = vec(x, y)
    pose.angle = angle
    pose.axis = axis_at(angle)
    return pose


cdef inline Vec posed(Vec v, Pose pose) noexcept nogil:
    v = turned(v, pose.axis)
    return vec(v.x + pose.position.x, v.y + pose.position.y)
