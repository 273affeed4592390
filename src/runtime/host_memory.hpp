#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace clsoa::detail {

struct host_deleter {
  std::align_val_t alignment{};
  void operator()(std::byte* data) const noexcept { ::operator delete(data, alignment); }
};

using host_memory = std::unique_ptr<std::byte, host_deleter>;

/// Uninitialised and aligned for any record. Large blocks have their pages to themselves, so that
/// they can be pinned. Throws std::bad_alloc.
host_memory allocate_host(std::size_t size, std::size_t record_size = 1);

/// Throws std::bad_alloc if so much could not be had now, without taking it.
void require_host_room(std::size_t size);

}  // namespace clsoa::detail
