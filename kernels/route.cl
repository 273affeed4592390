// Finds the records that travel between ranks. Each has LANES destinations of type KEY, and a slot
// is one destination of one record.

// A negative destination becomes larger than any rank.
CLSOA_INLINE ulong destination(global const uchar* keys, ulong stride, uint slot) {
  return (ulong)(long)((global const KEY*)(keys + slot / LANES * stride))[slot % LANES];
}

// Flags the slots whose destination is not `nowhere`, and counts them for each chunk.
CLSOA_KERNEL void flag_leaving(global const uchar* restrict keys, ulong offset, ulong stride,
                               ulong nowhere, ulong count, ulong chunk,
                               global uchar* restrict flags, global uint* restrict matches) {
  local clsoa_sum_space space;
  uint mine = 0;
#pragma unroll 4
  CLSOA_FOR_CHUNK(slot, get_group_id(0), chunk, count) {
    const uchar travels = destination(keys + offset, stride, slot) != nowhere;
    flags[slot] = travels;
    mine += travels;
  }
  uint total;
  clsoa_sum_before(mine, &space, &total);
  if (CLSOA_ITEM == 0) matches[get_group_id(0)] = total;
}

// Turns a list of slots into one of records, and notes where each goes: `ranks` if to no rank.
CLSOA_KERNEL void address(global const uchar* restrict keys, ulong offset, ulong stride,
                          ulong ranks, ulong count, ulong chunk, global uint* restrict list,
                          global uint* restrict destinations) {
  CLSOA_FOR_CHUNK(k, get_group_id(0), chunk, count) {
    destinations[k] = min(destination(keys + offset, stride, list[k]), ranks);
    list[k] /= LANES;
  }
}
