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
#define CLSOA_FIELD_LAYOUT(bytes, is_packed, pointee) \
  struct {                                            \
    char field_stride[bytes], packed[1 + is_packed];  \
    global pointee* checked;                          \
  }
#define CLSOA_ARRAY_LAYOUT(bytes, is_packed, pointee, element_bytes, is_interleaved) \
  struct {                                                                           \
    char array_stride[bytes], packed[1 + is_packed], element[element_bytes],         \
        interleaved[1 + is_interleaved];                                             \
    global pointee* checked;                                                         \
  }
#define CLSOA_LAYOUT(view, path, fact) sizeof((view).clsoa_layout->path.fact)
#define CLSOA_IS(view, path, fact) (CLSOA_LAYOUT(view, path, fact) == 2)

#define CLSOA_POINTER(view, path, offset) \
  ((__typeof__((view).clsoa_base.path))((global char*)(view).clsoa_base.path + (offset)))

// The address of an interleaved field is no array of that field, so built-ins that take an array
// check their argument. The check shadows these two constants, which gives such a field the type
// that `checked` points to, and knows that type by its alignment. Nothing of it is evaluated.
enum { clsoa_checks_fields = 0, clsoa_checks_arrays = 0 };
#define CLSOA_INTERLEAVED_ALIGNMENT 256
#define CLSOA_REQUIRE_ARRAY(checks_fields, checks_arrays, pointer)                              \
  (void)sizeof(({                                                                               \
    enum { clsoa_checks_fields = checks_fields, clsoa_checks_arrays = checks_arrays };          \
    _Static_assert(__alignof__(__typeof__(*pointer)) != CLSOA_INTERLEAVED_ALIGNMENT,            \
                   "clsoa: this field shares its column, so its address is not an array; "      \
                   "copy it in a loop with SOA_FIELD or SOA_AT, or take it out of together()"); \
    0;                                                                                          \
  }))
#define CLSOA_MAY_BE_NONZERO(n) __builtin_choose_expr(__builtin_constant_p(n), (n) != 0, 1)
#define CLSOA_ADDRESS(view, path, is_checked, offset)                  \
  __builtin_choose_expr(is_checked, (view).clsoa_layout->path.checked, \
                        CLSOA_POINTER(view, path, offset))

// Storing a whole three-lane vector may write a fourth lane, which in a packed column belongs to
// the next record. Storing through .xyz writes three.
#define CLSOA_IF_PACKED(view, path, yes, no) \
  __builtin_choose_expr(CLSOA_IS(view, path, packed), yes, no)
#define CLSOA_LVALUE(view, path, is_checked, offset)                                          \
  CLSOA_IF_PACKED(                                                                            \
      view, path,                                                                             \
      (*CLSOA_IF_PACKED(view, path, CLSOA_POINTER(view, path, offset), (global int3*)0)).xyz, \
      *CLSOA_ADDRESS(view, path, is_checked, offset))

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
  CLSOA_LVALUE(view, path, clsoa_checks_fields, (i)*CLSOA_LAYOUT(view, path, field_stride))

#define SOA_AT(view, path, i, k)                            \
  CLSOA_LVALUE(view, path, clsoa_checks_arrays,             \
               (i)*CLSOA_LAYOUT(view, path, array_stride) + \
                   (k)*CLSOA_LAYOUT(view, path, element) *  \
                       (CLSOA_IS(view, path, interleaved) ? 1 : (view).clsoa_pitch))

#endif
