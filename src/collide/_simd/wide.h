/* WIDTH float boxes against one, with the widest instructions that the build allows.
   `wide_between` sets bit k if low[k] <= top and high[k] >= bottom. `list_set_bits` writes
   start + k for each bit that is set, pads to WIDTH, and returns how many bits were set. */
#ifndef COLLIDE_WIDE_H
#define COLLIDE_WIDE_H

#include "platform.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define WIDTH 16
#define wide_between(low, top, high, bottom) \
    _mm512_mask_cmp_ps_mask( \
        _mm512_cmp_ps_mask(_mm512_loadu_ps(low), _mm512_set1_ps(top), _CMP_LE_OQ), \
        _mm512_loadu_ps(high), _mm512_set1_ps(bottom), _CMP_GE_OQ)
static inline int list_set_bits(int *out, int start, int mask) {
    __m512i places = _mm512_add_epi32(_mm512_set1_epi32(start), _mm512_setr_epi32(
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    _mm512_storeu_si512(out, _mm512_mask_compress_epi32(places, mask, places));
    return _mm_popcnt_u32(mask);
}
#else
#define WIDTH 8
#if defined(__AVX2__)
#include <immintrin.h>
#define wide_between(low, top, high, bottom) _mm256_movemask_ps(_mm256_and_ps( \
    _mm256_cmp_ps(_mm256_loadu_ps(low), _mm256_set1_ps(top), _CMP_LE_OQ), \
    _mm256_cmp_ps(_mm256_loadu_ps(high), _mm256_set1_ps(bottom), _CMP_GE_OQ)))
#else
#define wide_between(low, top, high, bottom) \
    ((floats_at_most(low, top) & floats_at_least(high, bottom)) | \
     (floats_at_most((low) + 4, top) & floats_at_least((high) + 4, bottom)) << 4)
#endif
static inline int list_set_bits(int *out, int start, int mask) {
    /* For each mask of four bits: which bits are set, and how many. */
    static const int set_bits[16][4] = {
        {0}, {0}, {1}, {0, 1}, {2}, {0, 2}, {1, 2}, {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const char counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    int low[4], high[4];
    for (int k = 0; k < 4; k++) low[k] = start + set_bits[mask & 15][k];
    for (int k = 0; k < 4; k++) high[k] = start + 4 + set_bits[mask >> 4][k];
    memcpy(out, low, sizeof(low));
    memcpy(out + counts[mask & 15], high, sizeof(high));
    return counts[mask & 15] + counts[mask >> 4];
}
#endif

#endif
