# Signs of polynomials in doubles, with no rounding.
#
# A number is held as an expansion: a sum of doubles that share no bit positions, smallest first
# (Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric Predicates",
# 1997). Zero terms are dropped, so the whole numbers of a tile game stay one term long.

from collide._engine.base.vec cimport Vec, sign


cdef struct Reach:
    # A distance given as a sum, such as two radii and a margin. `total` is the rounded sum.
    double terms[3]
    double total


cdef enum:
    # Each `add` makes at most one more term; `exact_line_gap` makes 2 * (16 * 16 + 18 * 16).
    MAX_TERMS = 1088


cdef struct Expansion:
    int count
    double terms[MAX_TERMS]


cdef struct Difference:
    # The exact difference of two doubles is `rounded + error`.
    double rounded
    double error


cdef inline double error_of_sum(double a, double b, double total) noexcept nogil:
    """What rounding lost in `total = a + b`: Knuth's two-sum."""
    cdef double b_share = total - a
    return (a - (total - b_share)) + (b - b_share)


cdef inline double high_half(double x) noexcept nogil:
    """Veltkamp's split: the top 26 bits, so that products of halves are exact."""
    cdef double spread = 134217729.0 * x  # 2**27 + 1
    return spread - (spread - x)


cdef inline double error_of_product(double a, double b, double product) noexcept nogil:
    """What rounding lost in `product = a * b`: Dekker's two-product."""
    cdef double a_high = high_half(a), a_low = a - a_high
    cdef double b_high = high_half(b), b_low = b - b_high
    return a_low * b_low - (((product - a_high * b_high) - a_low * b_high) - a_high * b_low)


cdef inline Difference difference(double a, double b) noexcept nogil:
    cdef Difference result
    result.rounded = a - b
    result.error = error_of_sum(a, -b, result.rounded)
    return result


cdef inline void add(Expansion* total, double x) noexcept nogil:
    """Shewchuk's grow-expansion, with zeros eliminated."""
    cdef int kept = 0, i
    cdef double carried, error
    if x == 0:
        return
    for i in range(total.count):
        carried = x + total.terms[i]
        error = error_of_sum(x, total.terms[i], carried)
        total.terms[kept] = error
        kept += error != 0
        x = carried
    total.terms[kept] = x
    total.count = kept + (x != 0)


cdef inline void add_product(Expansion* total, double a, double b) noexcept nogil:
    cdef double product = a * b
    if product != 0:
        add(total, error_of_product(a, b, product))
        add(total, product)


cdef inline void add_differences_product(Expansion* total, Difference a,
                                         Difference b) noexcept nogil:
    add_product(total, a.error, b.error)
    add_product(total, a.error, b.rounded)
    add_product(total, a.rounded, b.error)
    add_product(total, a.rounded, b.rounded)


cdef inline void add_expansions_product(Expansion* total, const Expansion* a, const Expansion* b,
                                        double factor) noexcept nogil:
    """`factor` is 1 or -1."""
    cdef int i, j
    for i in range(a.count):
        for j in range(b.count):
            add_product(total, factor * a.terms[i], b.terms[j])


cdef inline int sign_of(const Expansion* number) noexcept nogil:
    return sign(number.terms[number.count - 1]) if number.count else 0


cdef inline void set_cross(Expansion* out, Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    """(b - a) x (d - c)."""
    out.count = 0
    add_differences_product(out, difference(b.x, a.x), difference(d.y, c.y))
    add_differences_product(out, difference(a.y, b.y), difference(d.x, c.x))


cdef inline void set_squared_distance(Expansion* out, Vec a, Vec b) noexcept nogil:
    out.count = 0
    add_differences_product(out, difference(b.x, a.x), difference(b.x, a.x))
    add_differences_product(out, difference(b.y, a.y), difference(b.y, a.y))


cdef inline void subtract_squared_reach(Expansion* total, const Reach* reach) noexcept nogil:
    cdef int i, j
    for i in range(3):
        for j in range(3):
            add_product(total, -reach.terms[i], reach.terms[j])


cdef inline double exact_cross(Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    """(b - a) x (d - c), rounded, with its true sign."""
    cdef Expansion value
    cdef double total = 0
    cdef int i
    set_cross(&value, a, b, c, d)
    for i in range(value.count):
        total += value.terms[i]
    # The smaller terms can round up to cancel the largest, which alone has the true sign.
    return total if total != 0 or value.count == 0 else value.terms[value.count - 1] * 2.0 ** -54


cdef inline int exact_point_gap(Vec p, Vec q, const Reach* reach) noexcept nogil:
    """-1, 0 or 1 as the distance from p to q is under, at or over the reach."""
    cdef Expansion total
    set_squared_distance(&total, p, q)
    subtract_squared_reach(&total, reach)
    return sign_of(&total)


cdef inline int exact_line_gap(Vec p, Vec a, Vec b, const Reach* reach) noexcept nogil:
    """As `exact_point_gap`, for the distance from p to the infinite line ab."""
    cdef Expansion total, first, second
    total.count = 0
    set_cross(&first, a, b, a, p)
    add_expansions_product(&total, &first, &first, 1)
    set_squared_distance(&first, a, b)
    second.count = 0
    subtract_squared_reach(&second, reach)
    add_expansions_product(&total, &first, &second, 1)
    return sign_of(&total)


cdef inline int compare_crossings(Vec p, Vec q, Vec a, Vec b, Vec c, Vec d) noexcept nogil:
    """Going from p to q: -1 if the line ab is crossed before cd, 1 if after, 0 if together."""
    cdef Expansion total, numerator, denominator
    cdef int direction
    total.count = 0
    set_cross(&numerator, p, a, a, b)
    set_cross(&denominator, p, q, c, d)
    direction = sign_of(&denominator)
    add_expansions_product(&total, &numerator, &denominator, 1)
    set_cross(&numerator, p, c, c, d)
    set_cross(&denominator, p, q, a, b)
    add_expansions_product(&total, &numerator, &denominator, -1)
    return sign_of(&total) * direction * sign_of(&denominator)
