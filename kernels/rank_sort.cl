// Sorts a few keys in one launch. A key's place is the number of keys that go before it. Comparing
// every pair is wasteful, but no work-group has to wait for another. Values are as in
// radix_sort.cl.

// A work-group places SHARE keys, so each of them has SLICES work-items.
#define SHARE (CLSOA_GROUP < MOST_SHARE ? CLSOA_GROUP : MOST_SHARE)
#define SLICES (CLSOA_GROUP / SHARE)
#define TILE (TILE_EACH * CLSOA_GROUP)

// The keys lie `stride` bytes apart, and are read through `order` unless that is null.
#define KEY_AT(i) (*(global const KEY*)(given + offset + (order ? order[i] : (i)) * stride))

// `planes` planes are moved too, from the record that each key's value names.
CLSOA_KERNEL void rank_sort(global const uchar* given, ulong offset, ulong stride,
                            global const uint* order, global const uint* values, ulong flip,
                            ulong count, global KEY* sorted_keys, global uint* sorted_values,
                            ulong planes, COLUMN_PARAMETERS) {
  local KEY ranks[TILE];
  local uint places[SHARE];
  const uint slice = CLSOA_ITEM / SHARE;
  const uint last = count - 1;
  const uint mine = get_group_id(0) * SHARE + CLSOA_ITEM % SHARE;
  const KEY key = KEY_AT(min(mine, last));
  const KEY rank = rank_of(key, flip);
  if (slice == 0) places[CLSOA_ITEM] = 0;

  uint before = 0;
  CLSOA_ROLLED for (uint first = 0; first < count; first += TILE) {
#pragma unroll
    for (uint k = 0; k < TILE_EACH; ++k) {
      const uint at = k * CLSOA_GROUP + CLSOA_ITEM;
      ranks[at] = rank_of(KEY_AT(min(first + at, last)), flip);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint present = min((uint)count - first, (uint)TILE);
    for (uint k = slice; k < present; k += SLICES) {
      before += first + k < mine ? ranks[k] <= rank : ranks[k] < rank;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  atomic_add(&places[CLSOA_ITEM % SHARE], before);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (mine > last) return;

  const uint place = places[CLSOA_ITEM % SHARE];
  const uint value = values ? values[mine] : mine;
  if (slice == 0) sorted_keys[place] = key;
  if (slice == 0 && sorted_values) sorted_values[place] = value;
  CLSOA_ROLLED for (uint plane = slice; plane < planes; plane += SLICES) {
    copy_element(plane, value, place, COLUMN_ARGUMENTS);
  }
}
