// `flags` are 0 or 1, and `matches` counts each chunk's set flags.

// Lists, in order, the indices of this work-group's flags that equal `wanted`. Returns where they
// begin and end in the list.
CLSOA_INLINE uint2 list_chunk(global const uchar* flags, global const uint* matches, bool wanted,
                              ulong count, ulong chunk, global uint* list, local ushort* staged,
                              local clsoa_sum_space* space) {
  const uint group = get_group_id(0);
  const uint first = group * chunk;
  const uint end = min(first + chunk, count);

  uint earlier = 0;
  for (uint k = CLSOA_ITEM; k < group; k += CLSOA_GROUP) earlier += matches[k];
  clsoa_sum_before(earlier, space, &earlier);
  const uint start = wanted ? earlier : first - earlier;
  const uint last = start + (wanted ? matches[group] : end - first - matches[group]);
  uint next = start;

#if CLSOA_GROUP == 1
  // No branch on the flag, which would be mispredicted: an unwanted index is overwritten.
  uint i = first;
  // Eight more are wanted, so there are eight more flags. The end is asked after less often.
  for (; next + 8 <= last; i += 8) {
    const ulong eight = as_ulong(vload8(0, flags + i)) ^ (wanted ? 0 : 0x0101010101010101);
#pragma unroll
    for (uint k = 0; k < 8; ++k) {
      list[next] = i + k;
      next += (uint)(eight >> 8 * k) & 1;
    }
  }
  for (; next < last; ++i) {
    list[next] = i;
    next += flags[i] == wanted;
  }
#else
  for (uint tile = first; tile < end; tile += 16 * CLSOA_GROUP) {
    const uint mine = tile + 16 * CLSOA_ITEM;
    uint bits = 0;
    if (mine + 16 <= end) {
      union {
        uchar16 all;
        uchar at[16];
      } set;
      set.all = ((global const uchar16*)flags)[mine / 16];
#pragma unroll
      for (uint k = 0; k < 16; ++k) bits |= (uint)set.at[k] << k;
      if (!wanted) bits ^= 0xFFFF;
    } else {
      for (uint k = 0; mine + k < end; ++k) bits |= (uint)(flags[mine + k] == wanted) << k;
    }
    uint total;
    uint place = clsoa_sum_before(popcount(bits), space, &total);
    for (uint k = 0; k < 16; ++k) {
      if (bits >> k & 1) staged[place++] = 16 * CLSOA_ITEM + k;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = CLSOA_ITEM; k < total; k += CLSOA_GROUP) list[next + k] = tile + staged[k];
    next += total;
  }
#endif
  return (uint2)(start, last);
}

CLSOA_KERNEL void list_flagged(global const uchar* restrict flags,
                               global const uint* restrict matches, ulong wanted, ulong count,
                               ulong chunk, global uint* restrict list) {
  local clsoa_sum_space space;
  local ushort staged[16 * CLSOA_GROUP];
  list_chunk(flags, matches, wanted, count, chunk, list, staged, &space);
}

#ifdef COLUMN_PARAMETERS

// Gathers the flagged records too, if they are among the first `room`, and gives their number.
CLSOA_KERNEL void copy_flagged(global const uchar* restrict flags,
                               global const uint* restrict matches, ulong count, ulong chunk,
                               global uint* restrict list, ulong room, global uint* restrict total,
                               ulong planes, COLUMN_PARAMETERS) {
  local clsoa_sum_space space;
  local ushort staged[16 * CLSOA_GROUP];
  const uint2 mine = list_chunk(flags, matches, true, count, chunk, list, staged, &space);
  if (get_group_id(0) + 1 == get_num_groups(0) && CLSOA_ITEM == 0) *total = mine.y;
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (uint plane = 0; plane < planes && mine.y <= room; ++plane) {
    gather_plane(plane, 0, mine.x, list + mine.x, mine.y - mine.x, COLUMN_ARGUMENTS);
  }
}

#endif
