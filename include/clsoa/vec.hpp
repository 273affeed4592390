#pragma once

#include <clsoa/vector_traits.hpp>

#include <cstddef>
#include <cstdint>

namespace clsoa {

/// A vector laid out like a C struct of `Lanes` scalars, with no padding and no extra alignment.
/// It has 2, 3 or 4 lanes, named `x`, `y`, `z` and `w`, and `==` compares them all.
template <class Scalar, std::size_t Lanes>
struct vec;

template <class Scalar>
struct vec<Scalar, 2> {
  Scalar x, y;
  friend bool operator==(const vec&, const vec&) = default;
};

template <class Scalar>
struct vec<Scalar, 3> {
  Scalar x, y, z;
  friend bool operator==(const vec&, const vec&) = default;
};

template <class Scalar>
struct vec<Scalar, 4> {
  Scalar x, y, z, w;
  friend bool operator==(const vec&, const vec&) = default;
};

/// Kernels see a `vec` as a true vector.
template <class Scalar, std::size_t Lanes>
struct vector_traits<vec<Scalar, Lanes>> : vector_of<Scalar, Lanes> {};

/// Each has the name of the OpenCL C type that kernels see.
using char2 = vec<std::int8_t, 2>;
using char3 = vec<std::int8_t, 3>;
using char4 = vec<std::int8_t, 4>;
using uchar2 = vec<std::uint8_t, 2>;
using uchar3 = vec<std::uint8_t, 3>;
using uchar4 = vec<std::uint8_t, 4>;
using short2 = vec<std::int16_t, 2>;
using short3 = vec<std::int16_t, 3>;
using short4 = vec<std::int16_t, 4>;
using ushort2 = vec<std::uint16_t, 2>;
using ushort3 = vec<std::uint16_t, 3>;
using ushort4 = vec<std::uint16_t, 4>;
using int2 = vec<std::int32_t, 2>;
using int3 = vec<std::int32_t, 3>;
using int4 = vec<std::int32_t, 4>;
using uint2 = vec<std::uint32_t, 2>;
using uint3 = vec<std::uint32_t, 3>;
using uint4 = vec<std::uint32_t, 4>;
using long2 = vec<std::int64_t, 2>;
using long3 = vec<std::int64_t, 3>;
using long4 = vec<std::int64_t, 4>;
using ulong2 = vec<std::uint64_t, 2>;
using ulong3 = vec<std::uint64_t, 3>;
using ulong4 = vec<std::uint64_t, 4>;
using float2 = vec<float, 2>;
using float3 = vec<float, 3>;
using float4 = vec<float, 4>;
using double2 = vec<double, 2>;
using double3 = vec<double, 3>;
using double4 = vec<double, 4>;

}  // namespace clsoa
