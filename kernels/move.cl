// Moves one column's elements by index. An element is UNITS of UNIT, which is at most 16 bytes.
// Pitches and firsts count records, and each plane has `chunks` work-groups.

#if CLSOA_GROUP == 1
#define PARTS 1
#define BATCH 1
typedef struct {
  UNIT units[UNITS];
} part;
#else
// A work-item for each unit keeps the accesses of wide elements coalesced.
#define PARTS UNITS
// So many loads are issued before the first is waited for.
#define BATCH (UNITS == 3 ? 12 : 4)
typedef UNIT part;
#endif

CLSOA_KERNEL void gather(global const part* restrict from, ulong from_pitch, ulong from_first,
                         global part* restrict to, ulong to_pitch, ulong to_first,
                         global const INDEX* restrict indices, ulong count, ulong chunk,
                         ulong chunks) {
  const uint plane = (uint)get_group_id(0) / (uint)chunks;
  from += (plane * from_pitch + from_first) * PARTS;
  to += (plane * to_pitch + to_first) * PARTS;
  const ulong first = (get_group_id(0) - plane * chunks) * chunk;
  const uint parts = min(chunk, count - first) * PARTS;
  indices += first;
  to += first * PARTS;
#if CLSOA_GROUP == 1 && UNITS == 1
  // An output that is too large for the cache need not be read before it is written.
  if (count * sizeof(part) >= 2 << 20) {
    for (uint k = 0; k < parts; ++k)
      __builtin_nontemporal_store(from[indices[k]].units[0], to[k].units);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    return;
  }
#endif
  for (uint start = CLSOA_ITEM; start < parts; start += BATCH * CLSOA_GROUP) {
    part held[BATCH];
#pragma unroll
    for (uint n = 0; n < BATCH; ++n) {
      const uint k = min(start + n * CLSOA_GROUP, parts - 1);
      held[n] = from[(ulong)indices[k / PARTS] * PARTS + k % PARTS];
    }
#pragma unroll
    for (uint n = 0; n < BATCH; ++n) {
      if (start + n * CLSOA_GROUP < parts) to[start + n * CLSOA_GROUP] = held[n];
    }
  }
}

// Of the records with one index, only the one in `winners` is written, so that none is torn.
CLSOA_KERNEL void scatter(global const part* restrict from, ulong from_pitch,
                          global part* restrict to, ulong to_pitch,
                          global const INDEX* restrict indices, global const uint* restrict winners,
                          ulong count, ulong chunk, ulong chunks) {
  const uint plane = (uint)get_group_id(0) / (uint)chunks;
  from += plane * from_pitch * PARTS;
  to += plane * to_pitch * PARTS;
  const ulong which = get_group_id(0) - plane * chunks;
  CLSOA_FOR_CHUNK(k, which, chunk * PARTS, count * PARTS) {
    const ulong target = indices[k / PARTS];
    if (winners[target] == k / PARTS) to[target * PARTS + k % PARTS] = from[k];
  }
}

// Run with `resets` and then without, this leaves in winners[j] the last k whose index is j.
CLSOA_KERNEL void elect(global const INDEX* restrict indices, global uint* winners, ulong resets,
                        ulong count, ulong chunk) {
  CLSOA_FOR_CHUNK(k, get_group_id(0), chunk, count) {
    if (resets) {
      atomic_xchg(&winners[indices[k]], 0);
    } else {
      atomic_max(&winners[indices[k]], (uint)k);
    }
  }
}
