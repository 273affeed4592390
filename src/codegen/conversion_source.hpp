#pragma once

#include "layout/device_layout.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace clsoa::detail {

/// One run of the kernel that converts records between two layouts.
struct conversion_pass {
  const device_layout& from;
  std::span<const std::size_t> sources;  ///< The columns that it reads.
  const device_layout& to;
  std::span<const std::size_t> targets;  ///< The columns that it writes.
  /// The target is in the host's layout, and keeps the bytes that the sources lack. Otherwise those
  /// become zero.
  bool keeps_others = false;
  /// The source is in the host's layout, and is followed by the index that each record goes to.
  bool scatters = false;
};

/// How many records a work-group converts. It is zero if even one exceeds local memory, in which
/// case a work-group takes one record, and one of the layouts must be the host's.
std::size_t tile_records(const schema& record, std::size_t local_memory);

/// The source of the kernel `convert`, which kernels/convert.cl describes.
std::string conversion_source(const conversion_pass& pass, std::size_t local_memory);

}  // namespace clsoa::detail
