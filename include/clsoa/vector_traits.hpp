#pragma once

#include <clsoa/detail/cl.hpp>
#include <clsoa/detail/type_name.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace clsoa {

/// Specialise this, deriving from `vector_of`, to have kernels see a type as an OpenCL vector:
///
///     template <> struct clsoa::vector_traits<Rgb> : clsoa::vector_of<float, 3> {};
///
/// The type must begin with its lanes, in order, and be safe to copy as bytes. Any other bytes
/// travel with it, unseen by kernels, unless the specialisation has `static constexpr bool padded =
/// true`.
template <class T>
struct vector_traits {};

/// `Lanes` values of `Scalar`; or for a matrix, `Count` such vectors, evenly spaced.
/// Where OpenCL has no vector of that many lanes, kernels see an array of scalars.
template <class Scalar, std::size_t Lanes, std::size_t Count = 1>
struct vector_of {
  /// The template's arguments.
  using scalar_type = Scalar;
  static constexpr std::size_t lanes = Lanes;
  static constexpr std::size_t count = Count;
};

namespace detail {

/// In `cl_float3`, which is the same type as `cl_float4`, the fourth lane is padding.
template <class Scalar>
struct cl_four_lanes : vector_of<Scalar, 4> {
  static constexpr bool padded = true;
};

}  // namespace detail

/// A `std::complex` is a vector of two lanes. It is known by its name, since including `<complex>`
/// would slow down the compilation of every program.
template <template <class> class Template, class Scalar>
  requires((std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>) &&
           detail::type_name<Template<Scalar>>().starts_with("std::complex<"))
struct vector_traits<Template<Scalar>> : vector_of<Scalar, 2> {};

// OpenCL's own host types, `cl_float4` and its kin, are vectors already.
// clang-format off
#define CLSOA_DETAIL_CL_VECTORS(name, scalar)                                    \
  template <> struct vector_traits<name##2> : vector_of<scalar, 2> {};           \
  template <> struct vector_traits<name##4> : detail::cl_four_lanes<scalar> {};  \
  template <> struct vector_traits<name##8> : vector_of<scalar, 8> {};           \
  template <> struct vector_traits<name##16> : vector_of<scalar, 16> {};
// clang-format on

CLSOA_DETAIL_CL_VECTORS(cl_char, std::int8_t)
CLSOA_DETAIL_CL_VECTORS(cl_uchar, std::uint8_t)
CLSOA_DETAIL_CL_VECTORS(cl_short, std::int16_t)
CLSOA_DETAIL_CL_VECTORS(cl_ushort, std::uint16_t)
CLSOA_DETAIL_CL_VECTORS(cl_int, std::int32_t)
CLSOA_DETAIL_CL_VECTORS(cl_uint, std::uint32_t)
CLSOA_DETAIL_CL_VECTORS(cl_long, std::int64_t)
CLSOA_DETAIL_CL_VECTORS(cl_ulong, std::uint64_t)
CLSOA_DETAIL_CL_VECTORS(cl_float, float)
CLSOA_DETAIL_CL_VECTORS(cl_double, double)

#undef CLSOA_DETAIL_CL_VECTORS

}  // namespace clsoa
