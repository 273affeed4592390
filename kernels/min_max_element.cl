// Has reduce.cl find the first record in a key's order. A result is a rank and an index.

CLSOA_INLINE ulong2 candidate(KEY key, ulong index) {
  const KEY rank = rank_of(key, (KEY)FLIP);
#ifdef INFINITY_BITS
  if ((key & ~SIGN) > INFINITY_BITS) return (ulong2)(ULONG_MAX);
#endif
  return (ulong2)(rank, index);
}

CLSOA_INLINE ulong2 earlier(ulong2 a, ulong2 b) {
  return b.x < a.x || (b.x == a.x && b.y < a.y) ? b : a;
}

#define READ(address, index) candidate(*(global const KEY*)(address), index)
#define COMBINE earlier
#define IDENTITY ((ulong2)(ULONG_MAX))
