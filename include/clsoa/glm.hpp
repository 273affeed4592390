#pragma once

// Lets records hold glm's vectors, quaternions and matrices.
// Include it before they are used with clsoa.

#include <clsoa/vector_traits.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <cstddef>

/// A vector of as many lanes.
template <glm::length_t Lanes, class Scalar, glm::qualifier Q>
struct clsoa::vector_traits<glm::vec<Lanes, Scalar, Q>> : clsoa::vector_of<Scalar, Lanes> {
  /// An aligned vector of three lanes has the room of four.
  static constexpr bool padded = Lanes == 3;
};

/// A four-lane vector with the real part in `w`.
template <class Scalar, glm::qualifier Q>
struct clsoa::vector_traits<glm::qua<Scalar, Q>> : clsoa::vector_of<Scalar, 4> {
 private:
  using quaternion = glm::qua<Scalar, Q>;
  static_assert(offsetof(quaternion, x) == 0,
                "clsoa: glm is set to store quaternions with w first, so a kernel's q.x would be "
                "the host's q.w; build without GLM_FORCE_QUAT_DATA_WXYZ");
};

/// An array of column vectors.
template <glm::length_t Columns, glm::length_t Rows, class Scalar, glm::qualifier Q>
struct clsoa::vector_traits<glm::mat<Columns, Rows, Scalar, Q>>
    : clsoa::vector_of<Scalar, Rows, Columns> {
  /// As for its columns.
  static constexpr bool padded = Rows == 3;
};
