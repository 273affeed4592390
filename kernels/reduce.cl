// Reductions and scans of values that lie STRIDE bytes apart. READ(address, index) gives one as a
// CLSOA_SUM. The order of operations depends on the sizes alone, so every run gives the same bits.

#define AT(i) READ(values + (i)*STRIDE, i)
#define WAYS 8

// Leaves one result for each chunk.
CLSOA_KERNEL void reduce_chunks(global const uchar* restrict values, ulong offset, ulong count,
                                ulong chunk, global CLSOA_SUM* restrict results) {
  local CLSOA_SUM tree[CLSOA_GROUP];
  values += offset;
  const uint item = CLSOA_ITEM;
  const ulong end = min((get_group_id(0) + 1) * chunk, count);

  // Independent results keep several loads in flight, and lose less to rounding.
  CLSOA_SUM ways[WAYS];
#pragma unroll
  for (uint k = 0; k < WAYS; ++k) ways[k] = IDENTITY;
  ulong i = get_group_id(0) * chunk + item;
  for (; i + (WAYS - 1) * CLSOA_GROUP < end; i += WAYS * CLSOA_GROUP) {
#pragma unroll
    for (uint k = 0; k < WAYS; ++k) ways[k] = COMBINE(ways[k], AT(i + k * CLSOA_GROUP));
  }
  CLSOA_SUM mine = IDENTITY;
  for (; i < end; i += CLSOA_GROUP) mine = COMBINE(mine, AT(i));
#pragma unroll
  for (uint k = 0; k < WAYS; ++k) mine = COMBINE(mine, ways[k]);

  tree[item] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint width = CLSOA_GROUP / 2; width > 0; width /= 2) {
    if (item < width) tree[item] = COMBINE(tree[item], tree[item + width]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) results[get_group_id(0)] = tree[0];
}

// `starts` holds the sum before each chunk, or is null if there is one. `sums` may be `values`.
CLSOA_KERNEL void scan_chunks(global const uchar* values, ulong offset, ulong count, ulong chunk,
                              global const CLSOA_SUM* starts, ulong inclusive,
                              global CLSOA_SUM* sums) {
  local clsoa_sum_space space;
  values += offset;
  const ulong end = min((get_group_id(0) + 1) * chunk, count);
  const CLSOA_SUM start = starts ? starts[get_group_id(0)] : (CLSOA_SUM)0;

  // Kept apart from `start`, beside which small terms would be rounded away.
  CLSOA_SUM carried = (CLSOA_SUM)0;
  for (ulong tile = get_group_id(0) * chunk; tile < end; tile += WAYS * CLSOA_GROUP) {
    const ulong first = tile + WAYS * CLSOA_ITEM;
    CLSOA_SUM running[WAYS + 1];
    running[0] = (CLSOA_SUM)0;
#pragma unroll
    for (uint k = 0; k < WAYS; ++k) {
      running[k + 1] = first + k < end ? running[k] + AT(first + k) : running[k];
    }
    CLSOA_SUM total;
    const CLSOA_SUM before = carried + clsoa_sum_before(running[WAYS], &space, &total);
#pragma unroll
    for (uint k = 0; k < WAYS; ++k) {
      if (first + k < end)
        sums[first + k] = start + (before + (inclusive ? running[k + 1] : running[k]));
    }
    carried += total;
  }
}
