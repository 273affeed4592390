#pragma once

#include "algorithm/scratch.hpp"
#include "runtime/runtime.hpp"

#include <cstddef>
#include <optional>
#include <span>

namespace clsoa::detail::algorithm {

/// Brings counts and partial results to the host. On NVIDIA, waiting for a read into ordinary
/// memory takes longer than summing millions of values, so this reads into pinned memory.
class result_reader final : public service {
 public:
  explicit result_reader(runtime& owner);

  /// Where the driver offers it, a buffer in the host's memory, so that reading needs no copy.
  scratch borrow(std::size_t size);
  /// Blocks, and fills `to` from the start of the buffer, which may be any scratch memory.
  void read(const scratch& buffer, std::span<std::byte> to);
  void trim() override;

 private:
  runtime& owner_;
  std::optional<scratch_pool> on_host_;
};

}  // namespace clsoa::detail::algorithm
