// Reading at random costs a trip to memory for each plane, however few bytes it holds. So planes
// are first copied side by side into rows, in order, and then each record is one trip.
// PIECES(X) is X(number, unit type, units) for each plane, widest unit first. A row is QUADS uint4.

#define DEFINE_TYPE(n, unit, units) \
  typedef struct {                  \
    unit at[units];                 \
  } piece##n;
PIECES(DEFINE_TYPE)

#define DECLARE_MEMBER(n, unit, units) piece##n member##n;
typedef struct __attribute__((aligned(16))) {
  PIECES(DECLARE_MEMBER)
} row;

#define PARAMETERS(n, unit, units) , global piece##n *restrict column##n, ulong first##n
#define COPY(to, from, units) \
  _Pragma("unroll") for (uint u = 0; u < units; ++u) to.at[u] = from.at[u];
#define LOAD(n, unit, units) COPY(mine->member##n, column##n[first##n + i], units)
#define STORE(n, unit, units) COPY(column##n[first##n + i], mine->member##n, units)

#if CLSOA_GROUP == 1

CLSOA_KERNEL void pack_rows(global row* restrict rows, ulong count,
                            ulong chunk PIECES(PARAMETERS)) {
  CLSOA_FOR_CHUNK(i, get_group_id(0), chunk, count) {
    global row* const mine = rows + i;
    PIECES(LOAD)
  }
}

CLSOA_KERNEL void gather_rows(global const row* restrict rows, global const INDEX* restrict indices,
                              ulong count, ulong chunk PIECES(PARAMETERS)) {
  CLSOA_FOR_CHUNK(i, get_group_id(0), chunk, count) {
    global const row* const mine = rows + indices[i];
    PIECES(STORE)
  }
}

#else

// Rows pass through local memory, so that neighbouring work-items touch one row together.
// An odd pitch spreads them over the banks.
#define PITCH (QUADS | 1)

CLSOA_KERNEL void pack_rows(global uint4* restrict rows, ulong count,
                            ulong chunk PIECES(PARAMETERS)) {
  local uint4 staged[CLSOA_GROUP * PITCH];
  local row* const mine = (local row*)(staged + CLSOA_ITEM * PITCH);
  const ulong end = min((get_group_id(0) + 1) * chunk, count);
  for (ulong tile = get_group_id(0) * chunk; tile < end; tile += CLSOA_GROUP) {
    const ulong i = min(tile + CLSOA_ITEM, end - 1);
    PIECES(LOAD)
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint q = 0; q < QUADS; ++q) {
      const uint k = q * CLSOA_GROUP + CLSOA_ITEM;
      if (tile + k / QUADS < end) rows[tile * QUADS + k] = staged[k / QUADS * PITCH + k % QUADS];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

CLSOA_KERNEL void gather_rows(global const uint4* restrict rows,
                              global const INDEX* restrict indices, ulong count,
                              ulong chunk PIECES(PARAMETERS)) {
  local uint4 staged[CLSOA_GROUP * PITCH];
  local row* const mine = (local row*)(staged + CLSOA_ITEM * PITCH);
  const ulong end = min((get_group_id(0) + 1) * chunk, count);
  for (ulong tile = get_group_id(0) * chunk; tile < end; tile += CLSOA_GROUP) {
#pragma unroll
    for (uint q = 0; q < QUADS; ++q) {
      const uint k = q * CLSOA_GROUP + CLSOA_ITEM;
      const ulong source = indices[min(tile + k / QUADS, end - 1)];
      staged[k / QUADS * PITCH + k % QUADS] = rows[source * QUADS + k % QUADS];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const ulong i = tile + CLSOA_ITEM;
    if (i < end) {
      PIECES(STORE)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif
