// Lists, in order, the indices of the flags that equal `wanted`. `matches` counts each chunk's set
// flags. The flags are 0 or 1, and their buffer is padded to a multiple of 16.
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
  for (uint i = first; next < last; ++i) {
    list[next] = i;
    next += flags[i] == wanted;
  }
#else
  local ushort staged[16 * CLSOA_GROUP];
  for (uint tile = first; tile < end; tile += 16 * CLSOA_GROUP) {
    const uint mine = tile + 16 * CLSOA_ITEM;
    uint bits = 0;
    if (mine < end) {
      const uchar16 set = ((global const uchar16*)flags)[mine / 16];
      const uint8 eights = convert_uint8(set.lo) | convert_uint8(set.hi) << 8;
      const uint4 fours = eights.lo | eights.hi << 4;
      bits = fours.x | fours.y << 1 | fours.z << 2 | fours.w << 3;
      bits = (wanted ? bits : ~bits) & ((1u << min(end - mine, 16u)) - 1);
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
