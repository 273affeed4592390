// A KEY is the bits of a scalar, as an unsigned integer of its size. Keys are moved unchanged, and
// their order is worked out whenever a digit is needed, so the sorted keys are the key's column.

#define DIGITS 256
#define SIGN ((KEY)((KEY)1 << (8 * sizeof(KEY) - 1)))

// `flip` has the sign bit for signed integers, and is inverted for a descending sort.
CLSOA_INLINE KEY rank_of(KEY key, KEY flip) {
#if defined(INFINITY_BITS)
  const KEY magnitude = key & ~SIGN;
  const KEY rank = key & SIGN ? SIGN - magnitude : SIGN + magnitude;
  return magnitude > INFINITY_BITS ? (KEY) ~(KEY)0 : (KEY)(rank ^ flip);
#elif defined(BOOLEAN)
  return (key != 0) ^ flip;
#else
  return key ^ flip;
#endif
}

CLSOA_INLINE uint digit_of(KEY key, KEY flip, uint shift) {
  return (uint)(rank_of(key, flip) >> shift) % DIGITS;
}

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
