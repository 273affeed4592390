#pragma once

// Lets records hold Eigen's fixed-size types. Include it before they are used with clsoa.

#include <clsoa/vector_traits.hpp>

#include <Eigen/Core>
#include <Eigen/Geometry>

#include <cstddef>

namespace clsoa::detail {

/// The lanes are the scalars that lie next to each other.
template <class Dense, std::size_t Lanes = Dense::InnerSizeAtCompileTime>
using eigen_vector = vector_of<typename Dense::Scalar, Lanes, Dense::SizeAtCompileTime / Lanes>;

}  // namespace clsoa::detail

/// A vector; or for a matrix an array of its columns, or of its rows if it is row-major.
template <class Scalar, int Rows, int Columns, int Options>
  requires(Rows > 0 && Columns > 0)
struct clsoa::vector_traits<Eigen::Matrix<Scalar, Rows, Columns, Options, Rows, Columns>>
    : clsoa::detail::eigen_vector<Eigen::Matrix<Scalar, Rows, Columns, Options>> {};

/// As for `Eigen::Matrix`.
template <class Scalar, int Rows, int Columns, int Options>
  requires(Rows > 0 && Columns > 0)
struct clsoa::vector_traits<Eigen::Array<Scalar, Rows, Columns, Options, Rows, Columns>>
    : clsoa::detail::eigen_vector<Eigen::Array<Scalar, Rows, Columns, Options>> {};

/// A four-lane vector with the real part in `w`.
template <class Scalar, int Options>
struct clsoa::vector_traits<Eigen::Quaternion<Scalar, Options>> : clsoa::vector_of<Scalar, 4> {};
