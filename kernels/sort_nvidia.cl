// A whole sort in one launch, since launches take most of the time of a small one. Its phases are
// counting the digits, a sweep for each digit in which the keys differ, and gathering the columns.
//
// Work-groups take each phase's tasks in order, and then wait until all of them are done. A group
// waits only for tasks that running groups have taken, so it does not matter how many run at once.

// `state` starts as zeros. It has a row of counters for each phase, a row of totals for each pass,
// and then each pass's rows for the tiles.
#define PHASES (sizeof(KEY) + 2)
#define TAKEN 0
#define DONE (DIGITS / 2)

typedef struct {
  global uint* counters;
  uint tasks;
  uint task;
  uint finished;  // By this work-group.
} phase;

CLSOA_INLINE phase begin_phase(global uint* state, uint number, uint tasks) {
  return (phase){state + number * DIGITS, tasks, 0, 0};
}

// Sets the phase's `task`, or returns false if none is left.
CLSOA_INLINE bool take_task(phase* now, local uint* taken) {
  if (CLSOA_ITEM == 0) *taken = atomic_inc(&now->counters[TAKEN]);
  barrier(CLK_LOCAL_MEM_FENCE);
  now->task = *taken;
  barrier(CLK_LOCAL_MEM_FENCE);
  now->finished += now->task < now->tasks;
  return now->task < now->tasks;
}

// Afterwards the work-group sees all that any group wrote in the phase.
CLSOA_INLINE void end_phase(const phase* now) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (CLSOA_ITEM == 0) {
    volatile global uint* const done = &now->counters[DONE];
    __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
    atomic_add(done, now->finished);
    CLSOA_ROLLED while (*done < now->tasks) continue;
    __asm__ volatile("fence.acq_rel.gpu;" ::: "memory");
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
}

// Adds the digits of every pass to the counts. The keys lie `stride` bytes apart, and are read
// through `order` and copied to `collected`, unless those are null.
CLSOA_INLINE void count_tile(global const uchar* given, ulong stride, global const uint* order,
                             KEY flip, uint first, uint end, global KEY* collected,
                             local tile_space* space) {
  CLSOA_ROLLED for (first += CLSOA_ITEM; first < end; first += BATCH * CLSOA_GROUP) {
    KEY mine[BATCH];
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      const uint i = min(first + k * CLSOA_GROUP, end - 1);
      mine[k] = *(global const KEY*)(given + (order ? order[i] : i) * stride);
    }
#pragma unroll
    for (uint k = 0; k < BATCH; ++k) {
      if (first + k * CLSOA_GROUP >= end) break;
      if (collected) collected[first + k * CLSOA_GROUP] = mine[k];
#pragma unroll
      for (uint pass = 0; pass < sizeof(KEY); ++pass) {
        count_one(&space->counts[pass][digit_of(mine[k], flip, 8 * pass)]);
      }
    }
  }
}

// Returns a bit for each pass that is needed. One always is, since the keys must be copied.
CLSOA_INLINE uint needed_passes(global const uint* totals, uint passes, uint count,
                                local uint* bits) {
  if (CLSOA_ITEM == 0) *bits = (1u << passes) - 1;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint pass = 0; pass < sizeof(KEY); ++pass) {
    if (totals[pass * DIGITS + CLSOA_ITEM] == count) atomic_and(bits, ~(1u << pass));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return max(*bits, 1u);
}

// The results are in `sorted_keys` and `sorted_values`. The passes before the last alternate
// between those and the spare buffers. `planes` planes are then gathered by `sorted_values`.
CLSOA_KERNEL void sort(global const uchar* given, ulong offset, ulong stride,
                       global const uint* order, global const uint* values, ulong flip,
                       ulong passes, ulong count, ulong each, global uint* state,
                       global KEY* collected, global KEY* sorted_keys, global uint* sorted_values,
                       global KEY* spare_keys, global uint* spare_values, ulong planes,
                       COLUMN_PARAMETERS) {
  local tile_space space;
  local uint taken, bits;
  const uint tile_size = each * CLSOA_GROUP;
  const uint tiles = ((uint)count - 1) / tile_size + 1;
  global uint* const totals = state + PHASES * DIGITS;

  for (uint pass = 0; pass < sizeof(KEY); ++pass) space.counts[pass][CLSOA_ITEM] = 0;
  phase now = begin_phase(state, 0, tiles);
  CLSOA_ROLLED while (take_task(&now, &taken)) {
    const uint first = now.task * tile_size;
    count_tile(given + offset, stride, order, flip, first, min(first + tile_size, (uint)count),
               collected, &space);
  }
  for (uint pass = 0; pass < sizeof(KEY); ++pass) {
    atomic_add(&totals[pass * DIGITS + CLSOA_ITEM], space.counts[pass][CLSOA_ITEM]);
  }
  end_phase(&now);

  global const KEY* keys = collected ? collected : (global const KEY*)given;
  for (uint left = needed_passes(totals, passes, count, &bits); left != 0; left &= left - 1) {
    const uint pass = 31 - clz(left & -left);
    const bool ends_in_place = popcount(left) % 2 == 1;
    global KEY* const to_keys = ends_in_place ? sorted_keys : spare_keys;
    global uint* const to_values = ends_in_place ? sorted_values : spare_values;
    const uint total = totals[pass * DIGITS + CLSOA_ITEM];
    now = begin_phase(state, 1 + pass, tiles);
    while (take_task(&now, &taken)) {
      sweep_tile(keys, values, flip, 8 * pass, count, each, now.task, total,
                 totals + (sizeof(KEY) + pass * tiles) * DIGITS, to_keys, to_values, &space);
    }
    end_phase(&now);
    keys = to_keys;
    values = to_values;
  }

  now = begin_phase(state, PHASES - 1, planes * tiles);
  while (take_task(&now, &taken)) {
    const uint first = now.task % tiles * tile_size;
    gather_plane(now.task / tiles, 0, first, sorted_values + first,
                 min(tile_size, (uint)count - first), COLUMN_ARGUMENTS);
  }
}
