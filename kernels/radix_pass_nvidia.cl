// One pass of a radix sort that reads and writes each key once, after Adinets and Merrill's
// "Onesweep". It relies on what NVIDIA's GPUs promise and OpenCL does not: warps that vote and
// shuffle, and that a work-group, once started, keeps running while another waits for it.
// The work-group has one item for each digit. Values are as in radix_sort.cl.

#define WARPS (CLSOA_GROUP / 32)
#define LARGEST_TILE (MOST_EACH * CLSOA_GROUP)

// A tile's word for a digit is zero until it holds a count: the tile's own, or of all up to it.
#define OWN (1u << 30)
#define CUMULATIVE (1u << 31)
#define COUNT(word) ((word) & (OWN - 1))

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

// The compiler takes far longer over each atomic_inc.
CLSOA_INLINE void count_one(local uint* counter) {
  __asm__ volatile("red.shared.add.u32 [%0], 1;" : : "l"(counter) : "memory");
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

// How many keys with this item's digit the tiles before this one hold.
CLSOA_INLINE uint look_back(volatile global const uint* column, uint tile) {
  uint before = 0;
  CLSOA_ROLLED for (int last = tile - 1;;) {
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
  KEY keys[LARGEST_TILE];
  uint values[LARGEST_TILE];
  uint counts[WARPS][DIGITS];
  uint places[DIGITS];
  uint warp_totals[2][WARPS];
} tile_space;

// A tile has `each` keys for each work-item. `total` is the number of all keys with this item's
// digit, and `rows` has a word for each tile and digit.
CLSOA_INLINE void sweep_tile(global const KEY* keys, global const uint* values, KEY flip,
                             uint shift, uint count, uint each, uint tile, uint total,
                             volatile global uint* rows, global KEY* sorted_keys,
                             global uint* sorted_values, local tile_space* space) {
  const uint item = CLSOA_ITEM;
  const uint lane = item % 32;
  const uint present = min(count - tile * each * CLSOA_GROUP, each * CLSOA_GROUP);
  const uint within_tile = item / 32 * 32 * each + lane;
  const uint first = tile * each * CLSOA_GROUP + within_tile;
  const uint held = min((sub_sat(present, within_tile) + 31) / 32, each);
  local uint* const warp_counts = space->counts[item / 32];

  KEY mine[MOST_EACH];
#pragma unroll
  for (uint k = 0; k < MOST_EACH; ++k) mine[k] = k < held ? (keys + first)[32 * k] : 0;
#pragma unroll
  for (uint warp = 0; warp < WARPS; ++warp) space->counts[warp][item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint digits[MOST_EACH];
#pragma unroll
  for (uint k = 0; k < MOST_EACH; ++k) {
    // Missing keys sort last. They add to no count that matters, as theirs is the last tile.
    digits[k] = k < held ? digit_of(mine[k], flip, shift) : DIGITS - 1;
    if (k < each) count_one(&warp_counts[digits[k]]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // The counts are published before the slow ranking, so that later tiles seldom wait.
  uint own = 0;
#pragma unroll
  for (uint warp = 0; warp < WARPS; ++warp) own += space->counts[warp][item];
  volatile global uint* const column = rows + item;
  uint before = 0;
  if (tile == 0) before = sum_before(total, space->warp_totals[0]);
  column[tile * DIGITS] = (tile == 0 ? CUMULATIVE : OWN) | (before + own);

  const uint start = sum_before(own, space->warp_totals[1]);
  uint running = start;
#pragma unroll
  for (uint warp = 0; warp < WARPS; ++warp) {
    const uint warp_count = space->counts[warp][item];
    space->counts[warp][item] = running;
    running += warp_count;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  uint carried[MOST_EACH];
#pragma unroll
  for (uint k = 0; k < MOST_EACH; ++k) {
    carried[k] = values && k < held ? (values + first)[32 * k] : first + 32 * k;
  }
#pragma unroll
  for (uint k = 0; k < MOST_EACH; ++k) {
    if (k >= each) break;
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

  CLSOA_ROLLED for (uint at = item; at < present; at += CLSOA_GROUP) {
    const KEY key = space->keys[at];
    const uint place = space->places[digit_of(key, flip, shift)] + at;
    sorted_keys[place] = key;
    if (sorted_values) sorted_values[place] = space->values[at];
  }
}
