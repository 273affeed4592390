#pragma once

#include "coherence/column_use.hpp"
#include "transfer/device_columns.hpp"

#include <cstddef>
#include <list>
#include <mutex>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// One parameter of a kernel that the program enqueues itself.
using kernel_parameter = std::pair<cl_kernel, cl_uint>;

/// Which of a container's buffers `set_args` has given to kernels. The program may enqueue those
/// kernels at any time, and clsoa does not see it. Safe to use from several threads.
class set_args_buffers {
 public:
  /// The parameter has just been set to these columns, so it has let go of any earlier buffers.
  /// Throws as `verify` does.
  void add(const command_stream& stream, kernel_parameter holder, std::span<const column_use> uses);

  [[nodiscard]] bool any() const;
  /// The present columns that such kernels may write, in ascending order.
  [[nodiscard]] std::vector<std::size_t> written_columns() const;

  /// Call it before the container lets go of `buffers`. They then live until every kernel that
  /// holds them has been set again. If kernels may write them, this waits for the device.
  void keep(const command_stream& stream, const device_columns& buffers);

  /// Throws clsoa::error if a kernel has written buffers that the container had let go of.
  void verify(const command_stream& stream);

 private:
  struct holders {
    std::set<kernel_parameter> parameters;
    std::set<std::size_t> written_columns;
  };

  struct kept_buffers {
    holders held_by;
    device_columns buffers;
    std::vector<std::size_t> digests;  ///< One for each written column.
    std::size_t occasions = 0;         ///< How often `verify` has been called.
  };

  static void require_unchanged(const command_stream& stream, kept_buffers& kept);

  mutable std::mutex mutex_;
  holders present_;
  std::list<kept_buffers> kept_;
};

}  // namespace clsoa::detail
