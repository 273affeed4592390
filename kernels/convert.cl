// Converts records from one layout to another.
//
// A work-group loads a tile of records into local memory, laid out as on the host, and then stores
// them. So both sides are accessed in order, whatever the layouts. The text above this defines:
//   RECORD_SIZE, TILE_RECORDS
//   TILE_WORD      the widest type that divides a tile
//   COLUMNS        the column parameters, from0, from1, ... and to0, to1, ...
//   LOADS, STORES  statements made of the macros below
//   GLOBAL_TILE    only if a record exceeds local memory: the column in the host's layout, which
//                  then serves as the tile
//   SCATTERS       only if from0 holds, from byte indices_at on, the index of each record in `to`

#define IN_PARALLEL(j, from, to) \
  for (uint j = (from) + get_local_id(0); j < (to); j += get_local_size(0))

#ifdef GLOBAL_TILE

#define TILE_SPACE global
#define DECLARE_TILE global uchar* const tile = GLOBAL_TILE + base * RECORD_SIZE
#define READ_TILE(records)
#define WRITE_TILE(records)
#define CLEAR_TILE
#define AWAIT_TILE

#else

#define TILE_SPACE local
#define TILE_WORDS (TILE_RECORDS * RECORD_SIZE / sizeof(TILE_WORD))
#define DECLARE_TILE                      \
  local TILE_WORD tile_words[TILE_WORDS]; \
  local uchar* const tile = (local uchar*)tile_words

// The last tile may end within a word, and the buffer with it.
#define COPY_TILE(to_space, to, from_space, from)                                                \
  {                                                                                              \
    const uint words = present * RECORD_SIZE / sizeof(TILE_WORD);                                \
    IN_PARALLEL(j, 0, words)((to_space TILE_WORD*)(to))[j] = ((from_space TILE_WORD*)(from))[j]; \
    IN_PARALLEL(j, words * sizeof(TILE_WORD), present * RECORD_SIZE)(to)[j] = (from)[j];         \
  }
#define READ_TILE(records) COPY_TILE(local, tile, global, records + base * RECORD_SIZE)
#define WRITE_TILE(records) COPY_TILE(global, records + base * RECORD_SIZE, local, tile)
#define CLEAR_TILE IN_PARALLEL(j, 0, TILE_WORDS) tile_words[j] = 0;
#define AWAIT_TILE barrier(CLK_LOCAL_MEM_FENCE);

#endif

// Runs `move` for word w of element k of each record r of the tile. An element has `width` words in
// its column, and neighbouring work-items take neighbouring words, of `rows` records at a time.
// A work-item keeps its w and k, so it works out `at`, the word's offset in a host record, once.
#define FOR_WORDS(width, elements, rows, tile_offset, move)                           \
  IN_PARALLEL(j, 0, (elements) * (rows) * (width)) {                                  \
    const uint w = j % (width), row = j / (width) % (rows), k = j / (width) / (rows); \
    const int at = tile_offset;                                                       \
    _Pragma("unroll 8") for (uint n = 0; n < TILE_RECORDS / (rows); ++n) {            \
      const uint r = n * (rows) + row;                                                \
      move                                                                            \
    }                                                                                 \
  }
#define TILE_WORD_AT(word) (*(TILE_SPACE word*)(tile + r * RECORD_SIZE + at))

// `address` is that of element k of record i. Past the last record it is clamped, not skipped, so
// that several loads can be under way at once. Any byte but 0 and 1 in a C++ bool is undefined.
#define LOAD(word, width, elements, rows, address, tile_offset, is_bool) \
  FOR_WORDS(width, elements, rows, tile_offset, {                        \
    const ulong i = from_first + base + min(r, present - 1);             \
    if (at != NOWHERE) {                                                 \
      const word value = ((global const word*)(address))[w];             \
      TILE_WORD_AT(word) = (is_bool) ? value != 0 : value;               \
    }                                                                    \
  })

#ifdef SCATTERS
#define TARGET(n) ((global const ulong*)(from0 + indices_at))[n]
#else
#define TARGET(n) (to_first + (n))
#endif

#define STORE(word, width, elements, rows, address, tile_offset, is_bool)    \
  FOR_WORDS(width, elements, rows, tile_offset, {                            \
    if (r < present) {                                                       \
      const ulong i = TARGET(base + r);                                      \
      ((global word*)(address))[w] = at != NOWHERE ? TILE_WORD_AT(word) : 0; \
    }                                                                        \
  })

// A side in the host's layout begins at its record 0, whatever its `first`.
kernel void convert(ulong count, ulong from_first, ulong from_pitch, ulong to_first, ulong to_pitch,
                    ulong indices_at, COLUMNS) {
  const ulong base = (ulong)get_group_id(0) * TILE_RECORDS;
  const uint present = min(count - base, (ulong)TILE_RECORDS);
  DECLARE_TILE;
  LOADS
  AWAIT_TILE
  STORES
}
