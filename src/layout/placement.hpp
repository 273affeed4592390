#pragma once

#include "schema/schema.hpp"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// Elements of a field that are evenly spaced on the device.
struct element_run {
  std::size_t first_element = 0;
  std::size_t count = 1;
  std::size_t offset = 0;  ///< Where the first of them lies in record 0.
  std::size_t step = 0;
};

/// Where one field lies on the device.
///
/// The elements of an array lie either within their record's bytes, or in planes: plane k holds
/// element k of every record, and has room for `pitch` records.
struct placement {
  const field* leaf = nullptr;
  std::size_t column = 0;
  std::size_t offset = 0;  ///< Where the first element lies in record 0.
  std::size_t stride = 0;  ///< The distance between records.
  std::size_t slot = 0;    ///< The bytes that belong to an element; any beyond its data are zero.
  /// For each dimension, the distance between its elements. It is empty if they lie in planes.
  std::vector<std::size_t> steps{};

  [[nodiscard]] bool is_in_planes() const noexcept {
    return steps.size() != leaf->dimensions.size();
  }
  /// True for a three-lane vector whose fourth lane belongs to something else.
  [[nodiscard]] bool is_packed() const { return slot < device_size(leaf->type); }
  /// The largest power of two, up to 128, that divides the address of every element.
  [[nodiscard]] std::size_t alignment() const noexcept;
  /// Whether every element lies where it does in a host record that begins at byte `origin`.
  [[nodiscard]] bool is_as_on_host(std::size_t origin) const noexcept;

  /// The byte of the column at which an element of a record begins.
  [[nodiscard]] std::size_t address(std::size_t record, std::size_t element,
                                    std::size_t pitch) const noexcept;
  /// `address` as an expression of OpenCL C. Each argument is a name.
  [[nodiscard]] std::string address_source(std::string_view record, std::string_view element,
                                           std::string_view pitch) const;
  /// All the elements, in order.
  [[nodiscard]] std::vector<element_run> runs(std::size_t pitch) const;
};

/// The steps of an array whose elements follow each other, `slot` bytes apart.
std::vector<std::size_t> consecutive_steps(const field& leaf, std::size_t slot);

/// `field::host_offset_of` as an expression of OpenCL C. `element` is a name.
std::string host_offset_source(const field& leaf, std::string_view element);

}  // namespace clsoa::detail
