// Scatters one column's elements by index. An element is UNITS of UNIT, which is at most 16 bytes.
// Pitches count records, and each plane has `chunks` work-groups.

#if CLSOA_GROUP == 1
#define PARTS 1
typedef struct {
  UNIT units[UNITS];
} part;
#else
// A work-item for each unit keeps the accesses of wide elements coalesced.
#define PARTS UNITS
typedef UNIT part;
#endif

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
