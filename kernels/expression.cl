// The kernel around a user's expression, which has become clsoa_visit(index, CLSOA_ARGUMENTS).

#if defined(CLSOA_CONDITION)

// Counts each chunk's matches among the records from `first` on, and flags them unless that is
// null.
CLSOA_KERNEL void clsoa_expression(ulong clsoa_count, ulong clsoa_chunk, ulong clsoa_first,
                                   global uchar* restrict clsoa_flags,
                                   global uint* restrict clsoa_matches,
                                   CLSOA_PARAMETERS(restrict)) {
  local clsoa_sum_space clsoa_space;
  const ulong clsoa_end = min((get_group_id(0) + 1) * clsoa_chunk, clsoa_count);
  ulong clsoa_i = get_group_id(0) * clsoa_chunk + CLSOA_ITEM;
  uint clsoa_mine = 0;

#ifndef CLSOA_AVOID_COPIES
  // Eight results before any is stored keep as many loads in flight.
  for (; clsoa_i + 7 * CLSOA_GROUP < clsoa_end; clsoa_i += 8 * CLSOA_GROUP) {
    uchar clsoa_batch[8];
#pragma unroll
    for (uint clsoa_k = 0; clsoa_k < 8; ++clsoa_k) {
      clsoa_batch[clsoa_k] =
          clsoa_visit(clsoa_first + clsoa_i + clsoa_k * CLSOA_GROUP, CLSOA_ARGUMENTS);
      clsoa_mine += clsoa_batch[clsoa_k];
    }
    if (!clsoa_flags) continue;
#pragma unroll
    for (uint clsoa_k = 0; clsoa_k < 8; ++clsoa_k) {
      clsoa_flags[clsoa_i + clsoa_k * CLSOA_GROUP] = clsoa_batch[clsoa_k];
    }
  }
#endif
  for (; clsoa_i < clsoa_end; clsoa_i += CLSOA_GROUP) {
    const uchar clsoa_flag = clsoa_visit(clsoa_first + clsoa_i, CLSOA_ARGUMENTS);
    if (clsoa_flags) clsoa_flags[clsoa_i] = clsoa_flag;
    clsoa_mine += clsoa_flag;
  }

  uint clsoa_total;
  clsoa_sum_before(clsoa_mine, &clsoa_space, &clsoa_total);
  if (CLSOA_ITEM == 0) clsoa_matches[get_group_id(0)] = clsoa_total;
}

#elif defined(CLSOA_VALUE)

CLSOA_KERNEL void clsoa_expression(ulong clsoa_count, ulong clsoa_chunk,
                                   global CLSOA_VALUE* restrict clsoa_values,
                                   CLSOA_PARAMETERS(restrict)) {
  CLSOA_FOR_CHUNK(clsoa_i, get_group_id(0), clsoa_chunk, clsoa_count) {
    clsoa_values[clsoa_i] = clsoa_visit(clsoa_i, CLSOA_ARGUMENTS);
  }
}

#else

CLSOA_KERNEL void clsoa_expression(ulong clsoa_count, ulong clsoa_chunk,
                                   CLSOA_PARAMETERS(restrict)) {
  CLSOA_FOR_CHUNK(clsoa_i, get_group_id(0), clsoa_chunk, clsoa_count) {
    clsoa_visit(clsoa_i, CLSOA_ARGUMENTS);
  }
}

#endif
