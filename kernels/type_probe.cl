// CLSOA_SUM(CLSOA_SCALAR, T) is one more than T's scalar, in the host's numbering, and
// CLSOA_SUM(CLSOA_LANES, T) is its lanes. Both are zero unless T is a scalar or a vector.

// This follows the user's source, whose macros may have changed any word that is not reserved.
#undef char
#undef short
#undef int
#undef long
#undef signed
#undef unsigned
#undef float
#undef double

#ifdef __cplusplus
#define CLSOA_SAME(T, U) __is_same(const volatile T, const volatile U)
#else
#define CLSOA_SAME(T, U) __builtin_types_compatible_p(T, U)
#endif

#define CLSOA_VECTOR_TYPE(S, number, lanes) \
  typedef S clsoa_type_##number##_##lanes __attribute__((__ext_vector_type__(lanes)));
#define CLSOA_TYPES(S, number)       \
  typedef S clsoa_type_##number##_1; \
  CLSOA_VECTOR_TYPE(S, number, 2)    \
  CLSOA_VECTOR_TYPE(S, number, 3)    \
  CLSOA_VECTOR_TYPE(S, number, 4)    \
  CLSOA_VECTOR_TYPE(S, number, 8)    \
  CLSOA_VECTOR_TYPE(S, number, 16)

CLSOA_TYPES(char, 0)
CLSOA_TYPES(unsigned char, 1)
CLSOA_TYPES(short, 2)
CLSOA_TYPES(unsigned short, 3)
CLSOA_TYPES(int, 4)
CLSOA_TYPES(unsigned int, 5)
CLSOA_TYPES(long, 6)
CLSOA_TYPES(unsigned long, 7)
CLSOA_TYPES(float, 9)

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
CLSOA_TYPES(double, 10)
#define CLSOA_IF_DOUBLE(term) term
#else
#define CLSOA_IF_DOUBLE(term) 0
#endif

#define CLSOA_LANES_IF(T, number, lanes) (lanes * CLSOA_SAME(T, clsoa_type_##number##_##lanes))
#define CLSOA_LANES(T, number)                                                                  \
  (CLSOA_LANES_IF(T, number, 1) + CLSOA_LANES_IF(T, number, 2) + CLSOA_LANES_IF(T, number, 3) + \
   CLSOA_LANES_IF(T, number, 4) + CLSOA_LANES_IF(T, number, 8) + CLSOA_LANES_IF(T, number, 16))
#define CLSOA_SCALAR(T, number) (CLSOA_LANES(T, number) ? number + 1 : 0)

// The last term is scalar 0 in one lane, so it adds 1 to either sum.
#define CLSOA_SUM(F, T)                                                                      \
  (F(T, 0) + F(T, 1) + F(T, 2) + F(T, 3) + F(T, 4) + F(T, 5) + F(T, 6) + F(T, 7) + F(T, 9) + \
   CLSOA_IF_DOUBLE(F(T, 10)) + CLSOA_SAME(T, signed char))
