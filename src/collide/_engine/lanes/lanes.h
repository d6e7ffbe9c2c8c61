/* A vector of LANES doubles, as wide as the build allows, and a Mask with a truth for each lane.
   gcc and clang give both types C's own operators. Any other compiler gets one lane, as does a
   module that defines COLLIDE_ONE_LANE. */
#ifndef COLLIDE_LANES_H
#define COLLIDE_LANES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(COLLIDE_ONE_LANE) || !defined(__GNUC__)
#define LANES 1
typedef double Lanes;
typedef int Mask;
#define lanes_below(a, b) (-((a) < (b)))
#define lanes_at_most(a, b) (-((a) <= (b)))
#define lanes_equal(a, b) (-((a) == (b)))
#define lanes_pick(mask, a, b) ((mask) ? (a) : (b))
#define lane_bits(mask) ((mask) & 1)
#define lanes_splat(x) ((double)(x))
#define lanes_root sqrt
#define lanes_absolute fabs
#elif defined(__AVX512F__)
#include <immintrin.h>
#define LANES 8
#define X86(name) _mm512_##name##_pd
typedef __m512d Lanes;
typedef __mmask8 Mask;
#define lanes_below(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ)
#define lanes_at_most(a, b) _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ)
#define lanes_equal(a, b) _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ)
#define lanes_pick(mask, a, b) _mm512_mask_blend_pd(mask, b, a)
#define lane_bits(mask) ((int)(Mask)(mask))
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 4
#define X86(name) _mm256_##name##_pd
typedef __m256d Lanes;
typedef __m256i Mask;
#define lanes_below(a, b) ((Mask)_mm256_cmp_pd(a, b, _CMP_LT_OQ))
#define lanes_at_most(a, b) ((Mask)_mm256_cmp_pd(a, b, _CMP_LE_OQ))
#define lanes_equal(a, b) ((Mask)_mm256_cmp_pd(a, b, _CMP_EQ_OQ))
#define lanes_pick(mask, a, b) _mm256_blendv_pd(b, a, (Lanes)(mask))
#define lane_bits(mask) _mm256_movemask_pd((Lanes)(mask))
#elif defined(__SSE2__)
#include <emmintrin.h>
#define LANES 2
#define X86(name) _mm_##name##_pd
typedef __m128d Lanes;
typedef __m128i Mask;
#define lanes_below(a, b) ((Mask)_mm_cmplt_pd(a, b))
#define lanes_at_most(a, b) ((Mask)_mm_cmple_pd(a, b))
#define lanes_equal(a, b) ((Mask)_mm_cmpeq_pd(a, b))
static inline Lanes lanes_pick(Mask mask, Lanes a, Lanes b) {
    return _mm_or_pd(_mm_and_pd((Lanes)mask, a), _mm_andnot_pd((Lanes)mask, b));
}
#define lane_bits(mask) _mm_movemask_pd((Lanes)(mask))
#else
#define LANES 2
typedef double Lanes __attribute__((vector_size(16)));
typedef int64_t Mask __attribute__((vector_size(16)));
#define lanes_below(a, b) ((Mask)((a) < (b)))
#define lanes_at_most(a, b) ((Mask)((a) <= (b)))
#define lanes_equal(a, b) ((Mask)((a) == (b)))
static inline Lanes lanes_pick(Mask mask, Lanes a, Lanes b) {
    return (Lanes)((mask & (Mask)a) | (~mask & (Mask)b));
}
static inline int lane_bits(Mask mask) { return (int)((mask[0] & 1) | (mask[1] & 2)); }
static inline Lanes lanes_splat(double x) { return (Lanes){x, x}; }
static inline Lanes lanes_root(Lanes x) { return (Lanes){sqrt(x[0]), sqrt(x[1])}; }
static inline Lanes lanes_absolute(Lanes x) { return (Lanes)((Mask)x & INT64_MAX); }
#endif

#ifdef X86
#define lanes_splat X86(set1)
#define lanes_root X86(sqrt)
#define lanes_lower X86(min)
#define lanes_higher X86(max)
#define lanes_absolute(x) X86(andnot)(lanes_splat(-0.0), x)
#else
static inline Lanes lanes_lower(Lanes a, Lanes b) { return lanes_pick(lanes_below(a, b), a, b); }
static inline Lanes lanes_higher(Lanes a, Lanes b) { return lanes_pick(lanes_below(b, a), a, b); }
#endif

#if LANES > 1
#define in_lane(lanes, k) ((lanes)[k])
#else
#define in_lane(lanes, k) (lanes)
#endif
static inline Lanes load_lanes(const double *from) { Lanes x; memcpy(&x, from, sizeof(x)); return x; }
static inline void store_lanes(double *to, Lanes x) { memcpy(to, &x, sizeof(x)); }

#endif
