// CLSOA_PROBE(name, T) declares a kernel whose required work-group size spells out T:
// (2 + its scalar, in the host's numbering; 1 + its lanes; 1), or all ones for any other type.

#define CLSOA_SAME(T, U) __builtin_types_compatible_p(T, U)
#define CLSOA_LANES(T, S)                                                 \
  (CLSOA_SAME(T, S) + 2 * CLSOA_SAME(T, S##2) + 3 * CLSOA_SAME(T, S##3) + \
   4 * CLSOA_SAME(T, S##4) + 8 * CLSOA_SAME(T, S##8) + 16 * CLSOA_SAME(T, S##16))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLSOA_IF_DOUBLE(term) term
#else
#define CLSOA_IF_DOUBLE(term) 0
#endif

#define CLSOA_SUM(F, T)                                                               \
  (F(T, char, 0) + F(T, uchar, 1) + F(T, short, 2) + F(T, ushort, 3) + F(T, int, 4) + \
   F(T, uint, 5) + F(T, long, 6) + F(T, ulong, 7) + F(T, float, 9) +                  \
   CLSOA_IF_DOUBLE(F(T, double, 10)))
#define CLSOA_SCALAR_TERM(T, S, number) (CLSOA_LANES(T, S) ? number + 1 : 0)
#define CLSOA_LANES_TERM(T, S, number) CLSOA_LANES(T, S)

// NVIDIA cannot build a kernel without parameters.
#define CLSOA_PROBE(name, T)                                                               \
  kernel __attribute__((reqd_work_group_size(1 + CLSOA_SUM(CLSOA_SCALAR_TERM, T),          \
                                             1 + CLSOA_SUM(CLSOA_LANES_TERM, T), 1))) void \
  name(int unused) {}
