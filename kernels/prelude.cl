#ifndef CLSOA_PRELUDE
#define CLSOA_PRELUDE

// A write through a pointer that has lost its const would never be read back.
#pragma clang diagnostic error "-Wincompatible-pointer-types-discards-qualifiers"

#define CLSOA_FUNCTION static inline __attribute__((overloadable, unused))
#define CLSOA_PASTE(a, b) a##b

#define SOA_PARAMS(type, name) CLSOA_PASTE(CLSOA_PARAMS_, type)(name)
#define SOA_VIEW(type, name) CLSOA_PASTE(CLSOA_VIEW_, type)(name)
#define SOA_CONST_PARAMS(type, name) CLSOA_PASTE(CLSOA_CONST_PARAMS_, type)(name)
#define SOA_CONST_VIEW(type, name) CLSOA_PASTE(CLSOA_CONST_VIEW_, type)(name)
#define SOA_BLOCK_PARAMS(type, name) CLSOA_PASTE(CLSOA_BLOCK_PARAMS_, type)(name)
#define SOA_BLOCK(type, name) CLSOA_PASTE(CLSOA_BLOCK_, type)(name)
#define SOA_ADOPT(type) CLSOA_PASTE(CLSOA_ADOPT_, type)

// Columns are restrict, which lets a compiler keep a value across a barrier although another
// work-item writes it. Once a column's address has been stored, if only in a branch that is never
// taken, the compiler must assume that a barrier changes the column, yet still knows that columns
// do not overlap. That slows some loops, so a build leaves it out if the source cannot synchronize.
#ifdef CLSOA_NEVER_SYNCHRONIZES
#define CLSOA_ESCAPE(column) (void)0
#else
#define CLSOA_ESCAPE(column) *(global volatile ulong*)(column) = (ulong)(column)
#endif

// A field's path may hold dots, so it cannot be pasted into a name. Its layout is instead spelled
// as the sizes of arrays in a struct that is never instantiated.
#define CLSOA_FIELD_LAYOUT(bytes, is_packed)         \
  struct {                                           \
    char field_stride[bytes], packed[1 + is_packed]; \
  }
#define CLSOA_ARRAY_LAYOUT(bytes, is_packed, element_bytes, is_interleaved)  \
  struct {                                                                   \
    char array_stride[bytes], packed[1 + is_packed], element[element_bytes], \
        interleaved[1 + is_interleaved];                                     \
  }
#define CLSOA_LAYOUT(view, path, fact) sizeof((view).clsoa_layout->path.fact)
#define CLSOA_IS(view, path, fact) (CLSOA_LAYOUT(view, path, fact) == 2)

#define CLSOA_POINTER(view, path, offset) \
  ((__typeof__((view).clsoa_base.path))((global char*)(view).clsoa_base.path + (offset)))

// Storing a whole three-lane vector may write a fourth lane, which in a packed column belongs to
// the next record. Storing through .xyz writes three.
#define CLSOA_IF_PACKED(view, path, yes, no) \
  __builtin_choose_expr(CLSOA_IS(view, path, packed), yes, no)
#define CLSOA_LVALUE(view, path, offset)                                                      \
  CLSOA_IF_PACKED(                                                                            \
      view, path,                                                                             \
      (*CLSOA_IF_PACKED(view, path, CLSOA_POINTER(view, path, offset), (global int3*)0)).xyz, \
      *CLSOA_POINTER(view, path, offset))

#ifdef CLSOA_AVOID_COPIES
#define CLSOA_LOAD(type, view, i) type##_loaded(type##_as_const(view), i)
#else
// A function that returns a struct with an array leaves, once inlined, an intrinsic that Oclgrind
// cannot run. So records are filled in through a pointer.
#define CLSOA_LOAD(type, view, i)                              \
  ({                                                           \
    type clsoa_loaded;                                         \
    type##_load_into(&clsoa_loaded, type##_as_const(view), i); \
    clsoa_loaded;                                              \
  })
#endif

#define SOA_FIELD(view, path, i) \
  CLSOA_LVALUE(view, path, (i)*CLSOA_LAYOUT(view, path, field_stride))

#define SOA_AT(view, path, i, k)                            \
  CLSOA_LVALUE(view, path,                                  \
               (i)*CLSOA_LAYOUT(view, path, array_stride) + \
                   (k)*CLSOA_LAYOUT(view, path, element) *  \
                       (CLSOA_IS(view, path, interleaved) ? 1 : (view).clsoa_pitch))

#endif
