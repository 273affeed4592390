// A radix sort that reads and writes each key once a pass, after Adinets and Merrill's "Onesweep".
// It relies on what NVIDIA's GPUs promise and OpenCL does not: warps that vote and shuffle, and
// that a work-group, once started, keeps running while another waits for it.
// The work-group has one item for each digit. Values are as in radix_sort.cl.

#define WARPS (CLSOA_GROUP / 32)
#define TILE (EACH * CLSOA_GROUP)

// A tile's word for a digit is zero until it holds a count: the tile's own, or of all up to it.
#define OWN (1u << 30)
#define CUMULATIVE (1u << 31)
#define COUNT(word) ((word) & (OWN - 1))

// The tile_counts starts as zeros. Each pass has a part of it: the digits' totals, a row that holds
// the next tile's number, and a row for each tile.
#define TOTALS 0
#define TICKET DIGITS
#define TILE_ROWS (2 * DIGITS)

// The lanes of this warp that have the same digit. Eight votes are faster than match.any.
CLSOA_INLINE uint lanes_alike(uint digit) {
  uint alike = ~0u;
#pragma unroll
  for (uint bit = 1; bit < DIGITS; bit *= 2) {
    uint agreeing;
    __asm__ volatile(
        "{ .reg .pred set;\n"
        "  and.b32 %0, %1, %2;\n"
        "  setp.ne.u32 set, %0, 0;\n"
        "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
        "  @!set not.b32 %0, %0; }"
        : "=r"(agreeing)
        : "r"(digit), "r"(bit));
    alike &= agreeing;
  }
  return alike;
}

CLSOA_INLINE uint from_lane(uint value, uint lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(lane));
  return value;
}

// The sum of `value` over the earlier work-items.
CLSOA_INLINE uint sum_before(uint value, local uint* warp_totals) {
  const uint lane = CLSOA_ITEM % 32;
  uint sum = value;
#pragma unroll
  for (uint step = 1; step < 32; step *= 2) {
    const uint other = from_lane(sum, lane - step);
    if (lane >= step) sum += other;
  }
  if (lane == 31) warp_totals[CLSOA_ITEM / 32] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint warp = 0; warp < WARPS - 1; ++warp) {
    if (warp < CLSOA_ITEM / 32) sum += warp_totals[warp];
  }
  return sum - value;
}

// Counts the digits of every pass in one reading.
CLSOA_KERNEL void total_digits(global const KEY* restrict keys, ulong flip, ulong passes,
                               ulong count, ulong chunk, global uint* tile_counts,
                               ulong part_size) {
  local uint counts[sizeof(KEY)][DIGITS];
  for (uint pass = 0; pass < sizeof(KEY); ++pass) counts[pass][CLSOA_ITEM] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint end = min((get_group_id(0) + 1) * chunk, count);
  for (uint first = get_group_id(0) * chunk + CLSOA_ITEM; first < end; first += 8 * CLSOA_GROUP) {
    KEY mine[8];
#pragma unroll
    for (uint k = 0; k < 8; ++k) mine[k] = keys[min(first + k * CLSOA_GROUP, end - 1)];
#pragma unroll
    for (uint k = 0; k < 8; ++k) {
      if (first + k * CLSOA_GROUP >= end) break;
#pragma unroll
      for (uint pass = 0; pass < sizeof(KEY); ++pass) {
        atomic_inc(&counts[pass][digit_of(mine[k], flip, 8 * pass)]);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint pass = 0; pass < passes; ++pass) {
    atomic_add(&tile_counts[pass * part_size + TOTALS + CLSOA_ITEM], counts[pass][CLSOA_ITEM]);
  }
}

// How many keys with this item's digit the tiles before this one hold.
CLSOA_INLINE uint look_back(volatile global const uint* column, uint tile) {
  uint before = 0;
  for (int last = tile - 1;;) {
    // Several words at once, since each load is a trip to the L2 cache.
    uint words[LOOK];
#pragma unroll
    for (int k = 0; k < LOOK; ++k) words[k] = column[max(last - k, 0) * DIGITS];
#pragma unroll
    for (int k = 0; k < LOOK; ++k) {
      if (words[k] == 0) break;
      before += COUNT(words[k]);
      if (words[k] & CUMULATIVE) return before;
      --last;
    }
  }
}

typedef struct {
  KEY keys[TILE];
  uint values[TILE];
  uint counts[WARPS][DIGITS];
  uint places[DIGITS];
  uint warp_totals[2][WARPS];
  uint tile;
} tile_space;

// `present` is a constant for whole tiles, which then need no bounds checks.
CLSOA_INLINE void sweep_tile(global const KEY* restrict keys, global const uint* restrict values,
                             KEY flip, uint shift, uint tile, uint present,
                             volatile global uint* tile_counts, global KEY* restrict sorted_keys,
                             global uint* restrict sorted_values, local tile_space* space) {
  const uint item = CLSOA_ITEM;
  const uint lane = item % 32;
  const uint first = item / 32 * 32 * EACH + lane;
  local uint* const warp_counts = space->counts[item / 32];

  KEY mine[EACH];
  uint digits[EACH];
  keys += tile * TILE + first;
#pragma unroll
  for (uint k = 0; k < EACH; ++k)
    mine[k] = present == TILE || first + 32 * k < present ? keys[32 * k] : 0;
#pragma unroll
  for (uint k = 0; k < EACH; ++k) {
    // Missing keys sort last. They add to no count that matters, as theirs is the last tile.
    digits[k] =
        present == TILE || first + 32 * k < present ? digit_of(mine[k], flip, shift) : DIGITS - 1;
    atomic_inc(&warp_counts[digits[k]]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // The counts are published before the slow ranking, so that later tiles seldom wait.
  uint own = 0;
#pragma unroll
  for (uint warp = 0; warp < WARPS; ++warp) own += space->counts[warp][item];
  volatile global uint* const column = tile_counts + TILE_ROWS + item;
  uint before = 0;
  if (tile == 0) before = sum_before(tile_counts[TOTALS + item], space->warp_totals[0]);
  column[tile * DIGITS] = (tile == 0 ? CUMULATIVE : OWN) | (before + own);

  const uint start = sum_before(own, space->warp_totals[1]);
  uint running = start;
#pragma unroll
  for (uint warp = 0; warp < WARPS; ++warp) {
    const uint count = space->counts[warp][item];
    space->counts[warp][item] = running;
    running += count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint carried[EACH];
#pragma unroll
  for (uint k = 0; k < EACH; ++k) {
    const uint index = tile * TILE + first + 32 * k;
    carried[k] = values && (present == TILE || first + 32 * k < present) ? values[index] : index;
  }
#pragma unroll
  for (uint k = 0; k < EACH; ++k) {
    const uint alike = lanes_alike(digits[k]);
    const uint leader = 31 - clz(alike);
    const uint through_me = popcount(alike << (31 - lane));
    uint place = 0;
    if (lane == leader) place = atomic_add(&warp_counts[digits[k]], through_me);
    place = from_lane(place, leader) + through_me - 1;
    space->keys[place] = mine[k];
    space->values[place] = carried[k];
  }

  if (tile > 0) {
    before = look_back(column, tile);
    column[tile * DIGITS] = CUMULATIVE | (before + own);
  }
  space->places[item] = before - start;
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (uint k = 0; k < EACH; ++k) {
    const uint at = k * CLSOA_GROUP + item;
    if (present != TILE && at >= present) break;
    const KEY key = space->keys[at];
    const uint place = space->places[digit_of(key, flip, shift)] + at;
    sorted_keys[place] = key;
    if (sorted_values) sorted_values[place] = space->values[at];
  }
}

CLSOA_KERNEL void sweep(global const KEY* restrict keys, global const uint* restrict values,
                        ulong flip, ulong pass, ulong count, global uint* tile_counts,
                        ulong part_size, global KEY* restrict sorted_keys,
                        global uint* restrict sorted_values) {
  local tile_space space;
  tile_counts += pass * part_size;
  // Tiles are numbered as they start, so that none waits for one that has not.
  if (CLSOA_ITEM == 0) space.tile = atomic_inc(&tile_counts[TICKET]);
#pragma unroll
  for (uint warp = 0; warp < WARPS; ++warp) space.counts[warp][CLSOA_ITEM] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint tile = space.tile;
  const uint left = count - tile * TILE;
  if (left >= TILE) {
    sweep_tile(keys, values, flip, 8 * pass, tile, TILE, tile_counts, sorted_keys, sorted_values,
               &space);
  } else {
    sweep_tile(keys, values, flip, 8 * pass, tile, left, tile_counts, sorted_keys, sorted_values,
               &space);
  }
}
