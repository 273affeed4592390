#pragma once

// Splitting and joining on the host, between records and columns that are both in its memory.

#include "layout/selection.hpp"
#include "runtime/transfer_meter.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace clsoa::detail {

/// Columns in host memory, laid out as on the device.
struct column_image {
  std::vector<std::byte*> data;  ///< By column; only the selected ones are set.
  std::size_t pitch = 0;
};

/// Consecutive host records, and the index of the first one within an image.
struct host_run {
  std::byte* records = nullptr;
  std::size_t image_index = 0;
  std::size_t count = 0;
};

/// Copies the selected fields into the image for an upload, or out of it. Large jobs use threads.
void convert_on_host(direction way, const selection& what, const column_image& image,
                     std::span<const host_run> parts);

}  // namespace clsoa::detail
