#pragma once

// What CLSOA_CHECK adds to a launch.

#include "coherence/column_use.hpp"
#include "transfer/device_columns.hpp"

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace clsoa::detail {

/// Columns of one container that a kernel may write, and the parameters that they fill.
struct written_columns {
  std::string label;  ///< Names the argument, for messages.
  const device_columns& device;
  std::size_t size;
  const schema* declared;  ///< The kernel's struct, if column 0 holds those.
  column_uses uses{};
  std::multimap<std::size_t, cl_uint> parameters{};  ///< By column.
  std::vector<cl_uint> pitches{};
};

struct launch_outputs {
  std::vector<written_columns> containers{};
  std::vector<cl_mem> buffers{};  ///< The program's own, which the kernel may write too.
  bool is_complete = true;        ///< False if the kernel may write buffers that are not listed.
};

/// Runs the kernel on copies of the containers' columns, with spare records after them, and waits.
/// Throws clsoa::error, and leaves the containers as they were, if the kernel writes a spare record
/// or leaves part of a write_only column unwritten.
event launch_checked(runtime& owner, cl_kernel kernel, std::size_t work_items,
                     const launch_outputs& outputs, const std::function<event()>& enqueue);

}  // namespace clsoa::detail
