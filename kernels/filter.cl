// Lists, in order, the indices of the flags that equal `wanted`. `matches` counts each chunk's set
// flags. The flags are 0 or 1.
CLSOA_KERNEL void list_flagged(global const uchar* restrict flags,
                               global const uint* restrict matches, ulong wanted, ulong count,
                               ulong chunk, global uint* restrict list) {
  local clsoa_sum_space space;
  const uint group = get_group_id(0);
  const uint first = group * chunk;
  const uint end = min(first + chunk, count);

  uint earlier = 0;
  for (uint k = CLSOA_ITEM; k < group; k += CLSOA_GROUP) earlier += matches[k];
  clsoa_sum_before(earlier, &space, &earlier);
  uint next = wanted ? earlier : first - earlier;

#if CLSOA_GROUP == 1
  // No branch on the flag, which would be mispredicted: an unwanted index is overwritten.
  const uint last = next + (wanted ? matches[group] : end - first - matches[group]);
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
  local ushort staged[16 * CLSOA_GROUP];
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
    uint place = clsoa_sum_before(popcount(bits), &space, &total);
    for (uint k = 0; k < 16; ++k) {
      if (bits >> k & 1) staged[place++] = 16 * CLSOA_ITEM + k;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = CLSOA_ITEM; k < total; k += CLSOA_GROUP) list[next + k] = tile + staged[k];
    next += total;
  }
#endif
}
