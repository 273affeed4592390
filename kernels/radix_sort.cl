// One pass of a stable radix sort, for any device: count each chunk's digits, scan that table, and
// move each chunk. A key takes a value along: from `values`, or if that is null its own index.
// If `sorted_values` is null it takes none.

CLSOA_KERNEL void count_digits(global const KEY* restrict keys, ulong flip, ulong shift,
                               ulong count, ulong chunk, global ulong* restrict table) {
  local uint counts[DIGITS];
  for (uint digit = CLSOA_ITEM; digit < DIGITS; digit += CLSOA_GROUP) counts[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  CLSOA_FOR_CHUNK(i, get_group_id(0), chunk, count) {
#if CLSOA_GROUP == 1
    ++counts[digit_of(keys[i], flip, shift)];
#else
    atomic_inc(&counts[digit_of(keys[i], flip, shift)]);
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint digit = CLSOA_ITEM; digit < DIGITS; digit += CLSOA_GROUP) {
    table[digit * get_num_groups(0) + get_group_id(0)] = counts[digit];
  }
}

#if CLSOA_GROUP == 1

CLSOA_KERNEL void move_by_digit(global const KEY* restrict keys, global const uint* restrict values,
                                ulong flip, ulong shift, ulong count, ulong chunk,
                                global const ulong* restrict table,
                                global KEY* restrict sorted_keys,
                                global uint* restrict sorted_values) {
  ulong next[DIGITS];
  for (uint digit = 0; digit < DIGITS; ++digit) {
    next[digit] = table[digit * get_num_groups(0) + get_group_id(0)];
  }
  CLSOA_FOR_CHUNK(i, get_group_id(0), chunk, count) {
    const KEY key = keys[i];
    const ulong place = next[digit_of(key, flip, shift)]++;
    sorted_keys[place] = key;
    if (sorted_values) sorted_values[place] = values ? values[i] : (uint)i;
  }
}

#else

#define EACH 8
#define TILE (EACH * CLSOA_GROUP)

// An entry is a digit above a position in the tile.
#define DIGIT(entry) ((entry) >> 16)
#define POSITION(entry) ((entry)&0xFFFF)

// Sorts the entries stably by two of their bits. One ulong holds the four counters.
CLSOA_INLINE void split_four_ways(local uint* entries, uint bit, local clsoa_sum_space* space) {
  uint mine[EACH];
  ulong counters = 0;
  for (uint k = 0; k < EACH; ++k) {
    mine[k] = entries[EACH * CLSOA_ITEM + k];
    counters += 1ul << 16 * (mine[k] >> bit & 3);
  }
  ulong totals;
  counters = clsoa_sum_before(counters, space, &totals);
  counters += (totals << 16) + (totals << 32) + (totals << 48);
  for (uint k = 0; k < EACH; ++k) {
    const uint counter = 16 * (mine[k] >> bit & 3);
    entries[counters >> counter & 0xFFFF] = mine[k];
    counters += 1ul << counter;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Each tile is sorted in local memory first, so that neighbours write to neighbouring places.
CLSOA_KERNEL void move_by_digit(global const KEY* restrict keys, global const uint* restrict values,
                                ulong flip, ulong shift, ulong count, ulong chunk,
                                global const ulong* restrict table,
                                global KEY* restrict sorted_keys,
                                global uint* restrict sorted_values) {
  local clsoa_sum_space space;
  local uint entries[TILE];
  local ulong next[DIGITS];
  const uint item = CLSOA_ITEM;
  for (uint digit = item; digit < DIGITS; digit += CLSOA_GROUP) {
    next[digit] = table[digit * get_num_groups(0) + get_group_id(0)];
  }

  const ulong end = min((get_group_id(0) + 1) * chunk, count);
  for (ulong tile = get_group_id(0) * chunk; tile < end; tile += TILE) {
    const uint present = min(end - tile, (ulong)TILE);
    for (uint k = item; k < TILE; k += CLSOA_GROUP) {
      entries[k] = (k < present ? digit_of(keys[tile + k], flip, shift) : DIGITS - 1) << 16 | k;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bit = 16; bit < 24; bit += 2) split_four_ways(entries, bit, &space);

    // While a digit's run is written, next[digit] is where entry 0 would go.
    for (uint k = item; k < present; k += CLSOA_GROUP) {
      if (k > 0 && DIGIT(entries[k - 1]) != DIGIT(entries[k])) next[DIGIT(entries[k])] -= k;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = item; k < present; k += CLSOA_GROUP) {
      const ulong from = tile + POSITION(entries[k]);
      const ulong place = next[DIGIT(entries[k])] + k;
      sorted_keys[place] = keys[from];
      if (sorted_values) sorted_values[place] = values ? values[from] : (uint)from;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = item; k < present; k += CLSOA_GROUP) {
      if (k + 1 == present || DIGIT(entries[k + 1]) != DIGIT(entries[k])) {
        next[DIGIT(entries[k])] += k + 1;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif

// Copies keys that lie `stride` bytes apart into a row, through `order` unless that is null.
CLSOA_KERNEL void collect_keys(global const uchar* restrict column, ulong offset, ulong stride,
                               global const uint* restrict order, ulong count, ulong chunk,
                               global KEY* restrict keys) {
  CLSOA_FOR_CHUNK(i, get_group_id(0), chunk, count) {
    keys[i] = *(global const KEY*)(column + offset + (order ? order[i] : i) * stride);
  }
}

// starts[c] is the number of sorted keys below c. A search costs the same however they are spread.
CLSOA_KERNEL void find_starts(global const KEY* restrict keys, ulong key_count, ulong count,
                              ulong chunk, global uint* restrict starts) {
  CLSOA_FOR_CHUNK(cell, get_group_id(0), chunk, count) {
    uint low = 0;
    for (uint high = key_count; low < high;) {
      const uint middle = low + (high - low) / 2;
      if (keys[middle] < cell) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    starts[cell] = low;
  }
}
