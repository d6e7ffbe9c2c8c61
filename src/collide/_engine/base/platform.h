/* What Cython cannot say: assertions, atomics, lane masks, memory hints and CPU detection. */
#ifndef COLLIDE_PLATFORM_H
#define COLLIDE_PLATFORM_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#pragma fp_contract(off) /* before Visual Studio 2022, /fp:precise may fuse multiply and add */
#define publish_pointer(slot, value) \
    (_InterlockedCompareExchangePointer((void *volatile *)(slot), value, NULL) == NULL)
#define add_atomically(slot, amount) (_InterlockedExchangeAdd64(slot, amount) + (amount))
#define raise_count(slot) add_atomically(slot, 1)
#define lower_count(slot) add_atomically(slot, -1)
#if defined(_M_X64)
#define load_count(slot) (*(volatile int64_t *)(slot))
#define load_pointer(slot) (*(void *volatile *)(slot))
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else /* on Arm, a volatile read does not order the reads after it */
#define load_count(slot) add_atomically(slot, 0)
#define load_pointer(slot) _InterlockedCompareExchangePointer((void *volatile *)(slot), NULL, NULL)
#define prefetch(address) ((void)0)
#endif
#else
#define load_pointer(slot) __atomic_load_n((void **)(slot), __ATOMIC_ACQUIRE)
#define publish_pointer(slot, value) __sync_bool_compare_and_swap((void **)(slot), NULL, value)
#define add_atomically(slot, amount) __atomic_add_fetch(slot, amount, __ATOMIC_RELAXED)
/* For a count of owners: whoever is left alone must see all that the others did. */
#define raise_count(slot) __atomic_add_fetch(slot, 1, __ATOMIC_ACQ_REL)
#define lower_count(slot) __atomic_sub_fetch(slot, 1, __ATOMIC_ACQ_REL)
#define load_count(slot) __atomic_load_n(slot, __ATOMIC_ACQUIRE)
#define prefetch(address) __builtin_prefetch(address)
#endif

/* The place of the lowest bit that is set, in a mask that is not zero. */
#if defined(_MSC_VER) && !defined(__clang__)
static inline int lowest_bit(uint64_t mask) {
    unsigned long place;
    _BitScanForward64(&place, mask);
    return (int)place;
}
#else
#define lowest_bit(mask) __builtin_ctzll(mask)
#endif

/* Assertions and validators run only in a build with COLLIDE_CHECKS, such as the sanitizers'. */
#ifndef COLLIDE_CHECKS
#define COLLIDE_CHECKS 0
#endif
#define require(condition, promise) \
    (COLLIDE_CHECKS && !(condition) \
     ? (fprintf(stderr, "%s:%d: expected that %s\n", __FILE__, __LINE__, promise), abort()) : (void)0)

/* As a member, it makes a struct whole cache lines long. The struct must then be `aligned`. */
#if defined(_MSC_VER)
typedef struct { __declspec(align(64)) char unused; } CacheLine;
#else
typedef struct { char unused __attribute__((aligned(64))); } CacheLine;
#endif

/* Four lanes at once. Compilers vectorise long loops, but not one step of a tree's walk.
   Bit k of a comparison's result is that of lane k. */
#if defined(__AVX2__)
#include <immintrin.h>
typedef __m256d Quad;
#define QUAD_OPERATION(name, scalar) \
    static inline Quad quad_##name(Quad a, Quad b) { return _mm256_##name##_pd(a, b); }
#define quad_at _mm256_loadu_pd
#define quad_of _mm256_set1_pd
#define quad_at_most(a, b) _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ))
#elif defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
typedef struct { __m128d low, high; } Quad;
#define QUAD_OPERATION(name, scalar) \
    static inline Quad quad_##name(Quad a, Quad b) { \
        Quad q = {_mm_##name##_pd(a.low, b.low), _mm_##name##_pd(a.high, b.high)}; \
        return q; \
    }
static inline Quad quad_at(const double *p) { Quad q = {_mm_loadu_pd(p), _mm_loadu_pd(p + 2)}; return q; }
static inline Quad quad_of(double x) { Quad q = {_mm_set1_pd(x), _mm_set1_pd(x)}; return q; }
static inline int quad_at_most(Quad a, Quad b) {
    return _mm_movemask_ps(_mm_shuffle_ps(_mm_castpd_ps(_mm_cmple_pd(a.low, b.low)),
                                          _mm_castpd_ps(_mm_cmple_pd(a.high, b.high)), 0x88));
}
#define floats_at_most(lanes, x) _mm_movemask_ps(_mm_cmple_ps(_mm_loadu_ps(lanes), _mm_set1_ps(x)))
#define floats_at_least(lanes, x) _mm_movemask_ps(_mm_cmpge_ps(_mm_loadu_ps(lanes), _mm_set1_ps(x)))
#else
typedef struct { double lanes[4]; } Quad;
#define QUAD_OPERATION(name, scalar) \
    static inline Quad quad_##name(Quad a, Quad b) { \
        for (int k = 0; k < 4; k++) { double x = a.lanes[k], y = b.lanes[k]; a.lanes[k] = scalar; } \
        return a; \
    }
static inline Quad quad_at(const double *p) { Quad q = {{p[0], p[1], p[2], p[3]}}; return q; }
static inline Quad quad_of(double x) { Quad q = {{x, x, x, x}}; return q; }
static inline int quad_at_most(Quad a, Quad b) {
    int mask = 0;
    for (int k = 0; k < 4; k++) mask |= (a.lanes[k] <= b.lanes[k]) << k;
    return mask;
}
#define FLOAT_MASK(op, p, x) \
    (((p)[0] op (x)) | ((p)[1] op (x)) << 1 | ((p)[2] op (x)) << 2 | ((p)[3] op (x)) << 3)
#define floats_at_most(lanes, x) FLOAT_MASK(<=, lanes, x)
#define floats_at_least(lanes, x) FLOAT_MASK(>=, lanes, x)
#endif
QUAD_OPERATION(add, x + y)
QUAD_OPERATION(sub, x - y)
QUAD_OPERATION(mul, x * y)
QUAD_OPERATION(min, x < y ? x : y)
QUAD_OPERATION(max, x > y ? x : y)
#define store_quad(p, q) memcpy(p, &(q), sizeof(Quad))

/* Page faults are much of the cost of a large scratch block. NumPy asks for huge pages too. */
#if defined(__linux__)
#include <sys/mman.h>
#endif
#if defined(MADV_HUGEPAGE)
#define prefer_huge_pages(block, bytes) \
    madvise((void *)((uintptr_t)(block) & ~(uintptr_t)4095), bytes, MADV_HUGEPAGE)
#else
#define prefer_huge_pages(block, bytes) ((void)0)
#endif

/* 0 for the baseline, 1 for AVX2, 2 for AVX-512 (F, DQ, BW and VL). */
static inline int cpu_level(void) {
#if defined(_MSC_VER) && defined(_M_X64)
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    /* The system must also save the wide registers. */
    unsigned long long saved = basic[2] >> 27 & 1 ? _xgetbv(0) : 0;
    if ((saved & 6) != 6 || !(extended[1] >> 5 & 1)) return 0;
    return 1 + ((saved & 0xE0) == 0xE0 && (extended[1] & 0xC0030000u) == 0xC0030000u);
#elif defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2")) return 0;
    return 1 + (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"));
#else
    return 0;
#endif
}

#endif
