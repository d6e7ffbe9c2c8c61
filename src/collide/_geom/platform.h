/* What Cython cannot say: atomics, lane masks, memory hints and CPU detection. */
#ifndef COLLIDE_PLATFORM_H
#define COLLIDE_PLATFORM_H

#include <stdint.h>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define load_pointer(slot) (*(void *volatile *)(slot))
#define publish_pointer(slot, value) \
    (_InterlockedCompareExchangePointer((void *volatile *)(slot), value, NULL) == NULL)
#define add_atomically(slot, amount) (_InterlockedExchangeAdd64(slot, amount) + (amount))
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define load_pointer(slot) __atomic_load_n((void **)(slot), __ATOMIC_ACQUIRE)
#define publish_pointer(slot, value) __sync_bool_compare_and_swap((void **)(slot), NULL, value)
#define add_atomically(slot, amount) __atomic_add_fetch(slot, amount, __ATOMIC_RELAXED)
#define prefetch(address) __builtin_prefetch(address)
#endif

/* Bit k of the result says how lane k of four compares with x. */
#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#define DOUBLE_MASK(compare, lanes, x) \
    (_mm_movemask_pd(compare(_mm_loadu_pd(lanes), _mm_set1_pd(x))) | \
     _mm_movemask_pd(compare(_mm_loadu_pd((lanes) + 2), _mm_set1_pd(x))) << 2)
#define FLOAT_MASK(compare, lanes, x) _mm_movemask_ps(compare(_mm_loadu_ps(lanes), _mm_set1_ps(x)))
#define doubles_at_most(lanes, x) DOUBLE_MASK(_mm_cmple_pd, lanes, x)
#define doubles_at_least(lanes, x) DOUBLE_MASK(_mm_cmpge_pd, lanes, x)
#define floats_at_most(lanes, x) FLOAT_MASK(_mm_cmple_ps, lanes, x)
#define floats_at_least(lanes, x) FLOAT_MASK(_mm_cmpge_ps, lanes, x)
#else
#define LANE_MASK(op, lanes, x) \
    (((lanes)[0] op (x)) | ((lanes)[1] op (x)) << 1 | ((lanes)[2] op (x)) << 2 | \
     ((lanes)[3] op (x)) << 3)
#define doubles_at_most(lanes, x) LANE_MASK(<=, lanes, x)
#define doubles_at_least(lanes, x) LANE_MASK(>=, lanes, x)
#define floats_at_most doubles_at_most
#define floats_at_least doubles_at_least
#endif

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

static inline int cpu_has_avx2(void) {
#if defined(_MSC_VER) && defined(_M_X64)
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    /* The system must also save the wide registers. */
    return (basic[2] >> 27 & 1) && (_xgetbv(0) & 6) == 6 && (extended[1] >> 5 & 1);
#elif defined(__x86_64__)
    return __builtin_cpu_supports("avx2");
#else
    return 0;
#endif
}

#endif
