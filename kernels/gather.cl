// Copies records by index, between the columns of column_slots.cl.

// So many loads are issued before the first is waited for.
#define BATCH 4

// Other kernels are given only narrow elements, and build sooner without the loop for wide ones.
#if defined(GATHER_KERNEL) || CLSOA_GROUP == 1
#define IS_WIDE(units) ((units) >= CLSOA_GROUP)
#else
#define IS_WIDE(units) false
#endif

// An element is `units` of `unit`. A work-item for each unit keeps the accesses coalesced.
#define DEFINE_GATHER(unit)                                                                 \
  CLSOA_INLINE void gather_##unit(global const unit* from, global unit* to, uint units,     \
                                  global const INDEX* indices, uint count) {                \
    if (IS_WIDE(units)) {                                                                   \
      for (uint k = 0; k < count; ++k) {                                                    \
        global const unit* const element = from + (ulong)indices[k] * units;                \
        CLSOA_ROLLED for (uint u = CLSOA_ITEM; u < units; u += CLSOA_GROUP)                 \
            to[(ulong)k * units + u] = element[u];                                          \
      }                                                                                     \
      return;                                                                               \
    }                                                                                       \
    const uint all = count * units;                                                         \
    CLSOA_ROLLED for (uint start = CLSOA_ITEM; start < all; start += BATCH * CLSOA_GROUP) { \
      unit held[BATCH];                                                                     \
      _Pragma("unroll") for (uint n = 0; n < BATCH; ++n) {                                  \
        const uint k = min(start + n * CLSOA_GROUP, all - 1);                               \
        held[n] = from[(ulong)indices[k / units] * units + k % units];                      \
      }                                                                                     \
      _Pragma("unroll") for (uint n = 0; n < BATCH; ++n) {                                  \
        if (start + n * CLSOA_GROUP < all) to[start + n * CLSOA_GROUP] = held[n];           \
      }                                                                                     \
    }                                                                                       \
  }
DEFINE_GATHER(uint4)
DEFINE_GATHER(uint)
DEFINE_GATHER(uchar)

// On a CPU, an output that is too large for the cache need not be read before it is written.
#define GATHER_ONE_UNIT(unit)                                                                     \
  if (stride == sizeof(unit)) {                                                                   \
    global const unit* const source = (global const unit*)from;                                   \
    global unit* const target = (global unit*)to;                                                 \
    if (to_pitch * stride < 2 << 20) {                                                            \
      for (uint k = 0; k < count; ++k) target[k] = source[indices[k]];                            \
      return;                                                                                     \
    }                                                                                             \
    for (uint k = 0; k < count; ++k) __builtin_nontemporal_store(source[indices[k]], target + k); \
    mem_fence(CLK_GLOBAL_MEM_FENCE);                                                              \
    return;                                                                                       \
  }

// Within one plane, sets to[to_first + k] = from[from_first + indices[k]] for each k below `count`.
CLSOA_INLINE void gather_plane(uint plane, ulong from_first, ulong to_first,
                               global const INDEX* indices, uint count, COLUMN_PARAMETERS) {
  plane_places at = {0, 0, 0};
  find_places(&at, plane, from_first, to_first, COLUMN_ARGUMENTS);
  global const uchar* const from = at.from;
  global uchar* const to = at.to;
  const uint stride = at.stride;
#if CLSOA_GROUP == 1
  GATHER_ONE_UNIT(uint4)
  GATHER_ONE_UNIT(ulong)
  GATHER_ONE_UNIT(uint)
#endif
  if (stride % sizeof(uint4) == 0) {
    gather_uint4((global const uint4*)from, (global uint4*)to, stride / sizeof(uint4), indices,
                 count);
  } else if (stride % sizeof(uint) == 0) {
    gather_uint((global const uint*)from, (global uint*)to, stride / sizeof(uint), indices, count);
  } else {
    gather_uchar(from, to, stride, indices, count);
  }
}

#ifdef GATHER_KERNEL

// Each plane has `chunks` work-groups.
CLSOA_KERNEL void gather(global const INDEX* indices, ulong count, ulong chunk, ulong chunks,
                         ulong from_first, ulong to_first, COLUMN_PARAMETERS) {
  const uint plane = (uint)get_group_id(0) / (uint)chunks;
  const ulong first = (get_group_id(0) - plane * chunks) * chunk;
  gather_plane(plane, from_first, to_first + first, indices + first, min(chunk, count - first),
               COLUMN_ARGUMENTS);
}

#endif
