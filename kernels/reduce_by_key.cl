// Reduces each run of records with equal keys, in the records' order. READ_KEY and READ_TERM give a
// record's KEY and VALUE, and WRITE_KEY stores a run's key in `run_keys`.

#define WAYS 8

#define CHUNK_PARAMETERS                                                                    \
  global const uchar *keys, ulong key_offset, global const uchar *terms, ulong term_offset, \
      ulong count, ulong chunk, global VALUE *chunk_values, global uint *chunk_starts
#define CHUNK_ARGUMENTS \
  keys, key_offset, terms, term_offset, count, chunk, chunk_values, chunk_starts
#define OUTPUT_PARAMETERS \
  ulong room, global uchar *run_keys, global VALUE *results, global uint *run_count
#define OUTPUT_ARGUMENTS room, run_keys, results, run_count

// Adds the records from `begin` up to `end` to `carried`. Of the first `room` runs, it writes the
// key of each that starts among them, and the result of the run before that.
CLSOA_INLINE run_sum add_records(run_sum carried, ulong begin, ulong end, global const uchar* keys,
                                 global const uchar* terms, ulong room, global uchar* run_keys,
                                 global VALUE* results, local clsoa_sum_space* space) {
  for (ulong tile = begin; tile < end; tile += WAYS * CLSOA_GROUP) {
    const ulong first = tile + WAYS * CLSOA_ITEM;
    const uint held = min(sub_sat(end, first), (ulong)WAYS);
    global const uchar* const my_keys = keys + first * KEY_STRIDE;
    global const uchar* const my_terms = terms + first * TERM_STRIDE;
    VALUE values[WAYS];
    KEY key[WAYS + 1];
    key[0] = first > 0 && held > 0 ? READ_KEY(my_keys, -1) : (KEY)0;
#pragma unroll
    for (int k = 0; k < WAYS; ++k) {
      values[k] = k < held ? READ_TERM(my_terms, k) : (VALUE)0;
      key[k + 1] = k < held ? READ_KEY(my_keys, k) : (KEY)0;
    }
    uint starts = first == 0;
#pragma unroll
    for (uint k = 0; k < WAYS; ++k) starts |= (uint)DIFFER(key[k], key[k + 1]) << k;
    run_sum mine = CLSOA_ZERO;
#pragma unroll
    for (uint k = 0; k < WAYS; ++k) {
      if (k < held) mine = add_run_sums(mine, make_run_sum(values[k], starts >> k & 1, 1));
    }
    run_sum total;
    run_sum before = add_run_sums(carried, clsoa_sum_before(mine, space, &total));
    carried = add_run_sums(carried, total);
    if (room == 0) continue;
#pragma unroll
    for (uint k = 0; k < WAYS; ++k) {
      if (k >= held) continue;
      if (starts >> k & 1) {
        if (before.starts < room) WRITE_KEY(before.starts, key[k + 1]);
        if (before.starts > 0 && before.starts <= room)
          results[before.starts - 1] = VALUE_OF(before);
      }
      before = add_run_sums(before, make_run_sum(values[k], starts >> k & 1, 1));
    }
  }
  return carried;
}

typedef struct {
  clsoa_sum_space sums;
  uint starts, last_start;
} run_space;

// Only the terms of a chunk's last run bear on its sum, and there are usually few of those.
CLSOA_INLINE void sum_chunk(uint which, CHUNK_PARAMETERS, local run_space* space) {
  keys += key_offset;
  const ulong begin = which * chunk;
  if (CLSOA_ITEM == 0) space->starts = space->last_start = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  global const uchar* const my_keys = keys + (begin + CLSOA_ITEM) * KEY_STRIDE;
  uint starts = 0, last = 0;
  for (int batch = 0; batch < (int)chunk; batch += WAYS * CLSOA_GROUP) {
#pragma unroll
    for (int k = batch; k < batch + WAYS * CLSOA_GROUP; k += CLSOA_GROUP) {
      // No branch on this, which would keep the loads from being issued together.
      const bool is_first = begin + CLSOA_ITEM + k == 0;
      const bool is_start =
          is_first | DIFFER(READ_KEY(my_keys, (long)k), READ_KEY(my_keys, (long)k - !is_first));
      starts += is_start;
      last = is_start ? k + CLSOA_ITEM : last;
    }
  }
  atomic_add(&space->starts, starts);
  atomic_max(&space->last_start, last);
  barrier(CLK_LOCAL_MEM_FENCE);
  const run_sum sum = add_records(CLSOA_ZERO, begin + space->last_start, begin + chunk, keys,
                                  terms + term_offset, 0, 0, 0, &space->sums);
  if (CLSOA_ITEM == 0) {
    chunk_values[which] = VALUE_OF(sum);
    chunk_starts[which] = space->starts;
  }
}

// It needs the sums of the earlier chunks. `run_count` gets the number of runs, whatever the room.
CLSOA_INLINE void write_chunk(uint which, CHUNK_PARAMETERS, OUTPUT_PARAMETERS,
                              local run_space* space) {
  const uint share = (which + CLSOA_GROUP - 1) / CLSOA_GROUP;
  run_sum mine = CLSOA_ZERO;
  for (uint k = CLSOA_ITEM * share; k < min((CLSOA_ITEM + 1) * share, which); ++k) {
    mine = add_run_sums(mine, make_run_sum(chunk_values[k], chunk_starts[k], 1));
  }
  run_sum earlier;
  clsoa_sum_before(mine, &space->sums, &earlier);
  const run_sum all =
      add_records(earlier, which * chunk, min((which + 1) * chunk, count), keys + key_offset,
                  terms + term_offset, room, run_keys, results, &space->sums);
  if (CLSOA_ITEM > 0 || (which + 1) * chunk < count) return;
  if (all.starts <= room) results[all.starts - 1] = VALUE_OF(all);
  if (run_count) *run_count = all.starts;
}

#ifdef CHAIN_PARAMETERS

CLSOA_KERNEL void sum_and_write(CHUNK_PARAMETERS, OUTPUT_PARAMETERS, CHAIN_PARAMETERS) {
  local run_space space;
  local uint taken;
  const uint which = join_chain(links, &taken);
  if ((which + 1) * chunk < count) sum_chunk(which, CHUNK_ARGUMENTS, &space);
  await_earlier_links(links, stamp, which);
  write_chunk(which, CHUNK_ARGUMENTS, OUTPUT_ARGUMENTS, &space);
}

#else

CLSOA_KERNEL void sum_chunks(CHUNK_PARAMETERS) {
  local run_space space;
  sum_chunk(get_group_id(0), CHUNK_ARGUMENTS, &space);
}

CLSOA_KERNEL void write_runs(CHUNK_PARAMETERS, OUTPUT_PARAMETERS, ulong first_chunk) {
  local run_space space;
  write_chunk(first_chunk + get_group_id(0), CHUNK_ARGUMENTS, OUTPUT_ARGUMENTS, &space);
}

#endif
