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
