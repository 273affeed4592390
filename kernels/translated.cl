// A pointer into a container has become an index: of a record, or of an element or a byte of one
// member, counted through all records.
typedef ptrdiff_t clsoa_index;
#define CLSOA_NULL (-(clsoa_index)(~(size_t)0 >> 1))

// Once inlined, a function knows as well as the kernel does that columns do not overlap.
#define CLSOA_INLINE static inline __attribute__((always_inline, unused))

// A compiler may keep a value from a restrict column across a barrier, unless the column's address
// has been stored. No buffer begins at the very end of memory, so this store never happens.
#define CLSOA_NEVER(column) (~(size_t)(column) < 256)
#define CLSOA_ESCAPE(column) *(global volatile ulong*)(column) = (ulong)(column)

// If a struct begins with an array of bytes, Oclgrind would take each offset for an index into
// that.
#ifdef CLSOA_IN_OCLGRIND
#define CLSOA_BYTES(object)                                \
  ({                                                       \
   private                                                 \
    uchar* volatile clsoa_bytes = (private uchar*)&object; \
    clsoa_bytes;                                           \
  })
#else
#define CLSOA_BYTES(object) (private uchar*)&object
#endif
