#pragma once

#include "runtime/transfer_meter.hpp"

#include <cstddef>
#include <functional>

namespace clsoa::detail {

/// Calls `task(0)` to `task(count - 1)` on this thread and up to 15 others, and returns when all
/// have. Tasks must not throw. Several threads may call it at once.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// memcpy to or from a pinned slot, shared among threads if it is large.
void parallel_copy(std::byte* to, const std::byte* from, std::size_t size, direction way);

}  // namespace clsoa::detail
