// Moves records between their host layout, as raw bytes, and columns.
//
// A work-group stages TILE_RECORDS records in local memory, so that both sides are accessed in
// order whatever the record's size. The text generated above this defines:
//   RECORD_SIZE, TILE_RECORDS
//   TILED        0 if one record exceeds local memory, and is used where it lies
//   TILE_WORD    the widest type that divides a tile
//   COLUMNS      the column parameters
//   FIELDS       one MOVE for each field
//   KEEP_OTHERS  1 if join must keep the bytes that no MOVE writes, else they become zero

#define TILE_WORDS (TILE_RECORDS * RECORD_SIZE / sizeof(TILE_WORD))

#if TILED
#define TILE_SPACE local
#define DECLARE_TILE                      \
  local TILE_WORD tile_words[TILE_WORDS]; \
  local uchar* const tile = (local uchar*)tile_words
#else
#define TILE_SPACE global
#define DECLARE_TILE global uchar* const tile = mine
#endif

#define BEGIN_TILE                                             \
  const ulong base = (ulong)get_group_id(0) * TILE_RECORDS;    \
  const uint present = min(count - base, (ulong)TILE_RECORDS); \
  global uchar* const mine = records + base * RECORD_SIZE

#define IN_PARALLEL(j, from, to) \
  for (uint j = (from) + get_local_id(0); j < (to); j += get_local_size(0))

// The last tile may end within a word, and the buffer with it.
#define COPY_TILE(to_space, to, from_space, from)                                          \
  const uint words = present * RECORD_SIZE / sizeof(TILE_WORD);                            \
  IN_PARALLEL(j, 0, words)((to_space TILE_WORD*)to)[j] = ((from_space TILE_WORD*)from)[j]; \
  IN_PARALLEL(j, words * sizeof(TILE_WORD), present * RECORD_SIZE) to[j] = from[j]

// Visits word w of element k of record r, with neighbouring work-items on neighbouring words of
// the column. An element has `slots` words there, of which `words` hold data.
#define MOVE(word, column, stride, element_stride, elements, slots, words, host_offset, is_bool) \
  IN_PARALLEL(j, 0, (elements)*TILE_RECORDS*(slots)) {                                           \
    const uint w = j % (slots), r = j / (slots) % TILE_RECORDS, k = j / (slots) / TILE_RECORDS;  \
    if (r < present) {                                                                           \
      global word* const device =                                                                \
          (global word*)((column) + INDEX(base + r) * (stride) + k * (element_stride)) + w;      \
      TILE_SPACE word* const host =                                                              \
          (TILE_SPACE word*)(tile + r * RECORD_SIZE + (host_offset)) + w;                        \
      ASSIGN(w < (words), is_bool);                                                              \
    }                                                                                            \
  }

// Record n goes to index first + n, or to indices[n] if there are any.
#define INDEX(n) (indices ? indices[n] : first + (n))
#define ASSIGN(is_data, is_bool) *device = (is_data) ? *host : 0

kernel void split(global uchar* restrict records, ulong first, ulong count, ulong pitch,
                  global const ulong* restrict indices, COLUMNS) {
  BEGIN_TILE;
  DECLARE_TILE;
#if TILED
  COPY_TILE(local, tile, global, mine);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  FIELDS
}

#undef ASSIGN
// Any byte but 0 and 1 in a C++ bool is undefined behaviour.
#define ASSIGN(is_data, is_bool) \
  if (is_data) *host = (is_bool) ? *device != 0 : *device

kernel void join(global uchar* restrict records, ulong first, ulong count, ulong pitch,
                 global const ulong* restrict indices, COLUMNS) {
  BEGIN_TILE;
  DECLARE_TILE;
#if TILED
#if KEEP_OTHERS
  { COPY_TILE(local, tile, global, mine); }
#else
  IN_PARALLEL(j, 0, TILE_WORDS) tile_words[j] = 0;
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  FIELDS
#if TILED
  barrier(CLK_LOCAL_MEM_FENCE);
  COPY_TILE(global, mine, local, tile);
#endif
}
