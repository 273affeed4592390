// What the algorithms' kernels share. Each work-group takes one chunk of consecutive records.
// CLSOA_GROUP, its size, is a power of two. On CPUs it is 1, which leaves plain serial loops.
// Users' expressions are compiled after this, so every name has the prefix.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Unrolling is only a hint, and some drivers print their warnings.
#pragma clang diagnostic ignored "-Wpass-failed"

#define CLSOA_KERNEL kernel __attribute__((reqd_work_group_size(CLSOA_GROUP, 1, 1)))
// In a function that is not inlined, PoCL may let work-groups share their local memory.
#define CLSOA_INLINE static inline __attribute__((always_inline))
#define CLSOA_ITEM (CLSOA_GROUP == 1 ? 0u : (uint)get_local_id(0))

// Unrolling a loop so marked gains nothing on a GPU, and takes its compiler long.
#if CLSOA_GROUP == 1
#define CLSOA_ROLLED
#else
#define CLSOA_ROLLED _Pragma("unroll 1")
#endif

// This work-item's share of chunk number `which`, such that neighbours touch neighbours.
#define CLSOA_FOR_CHUNK(i, which, chunk, count)                 \
  for (ulong i = (which) * (chunk) + CLSOA_ITEM,                \
             clsoa_end = min(((which) + 1) * (chunk), (count)); \
       i < clsoa_end; i += CLSOA_GROUP)

#ifdef CLSOA_SUM

// A program may bring an addition of its own, which need not be commutative.
#ifndef CLSOA_ADD
#define CLSOA_ADD(a, b) ((a) + (b))
#define CLSOA_ZERO ((CLSOA_SUM)0)
#endif

#define CLSOA_RAKE (CLSOA_GROUP < 16 ? CLSOA_GROUP : 16)
#define CLSOA_RAKES (CLSOA_GROUP / CLSOA_RAKE)

// A gap after each rake spreads them over the memory banks, and holds the rake's total.
typedef struct {
  CLSOA_SUM clsoa_at[CLSOA_RAKES][CLSOA_RAKE + 1];
} clsoa_sum_space;

// The sum of `value` over the earlier work-items, and in `total` over all. All must call it.
CLSOA_INLINE CLSOA_SUM clsoa_sum_before(CLSOA_SUM value, local clsoa_sum_space* space,
                                        CLSOA_SUM* total) {
#if CLSOA_GROUP == 1
  *total = value;
  return CLSOA_ZERO;
#else
  const uint item = CLSOA_ITEM;
  const uint rake = item / CLSOA_RAKE;
  space->clsoa_at[rake][item % CLSOA_RAKE] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < CLSOA_RAKES) {
    CLSOA_SUM running = CLSOA_ZERO;
    for (uint k = 0; k < CLSOA_RAKE; ++k) {
      const CLSOA_SUM next = space->clsoa_at[item][k];
      space->clsoa_at[item][k] = running;
      running = CLSOA_ADD(running, next);
    }
    space->clsoa_at[item][CLSOA_RAKE] = running;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  CLSOA_SUM before = CLSOA_ZERO;
  CLSOA_SUM all = CLSOA_ZERO;
  for (uint k = 0; k < CLSOA_RAKES; ++k) {
    if (k == rake) before = all;
    all = CLSOA_ADD(all, space->clsoa_at[k][CLSOA_RAKE]);
  }
  before = CLSOA_ADD(before, space->clsoa_at[rake][item % CLSOA_RAKE]);
  barrier(CLK_LOCAL_MEM_FENCE);
  *total = all;
  return before;
#endif
}

#endif
