#pragma once

// Checks on buffers that the program made.

#include "runtime/runtime.hpp"

#include <cstddef>
#include <cstdint>

namespace clsoa::detail {

/// Throws clsoa::error unless the program's buffer belongs to the context and has `size` bytes,
/// and any host memory that it wraps is aligned for the words that clsoa's kernels move.
void require_buffer(const runtime& owner, cl_mem buffer, std::size_t size,
                    std::size_t alignment = sizeof(cl_uint4));

/// Some or all of a buffer's bytes.
struct buffer_part {
  cl_mem whole = nullptr;
  std::size_t begin = 0;
  std::size_t end = SIZE_MAX;

  [[nodiscard]] bool overlaps(const buffer_part& other) const noexcept {
    return whole == other.whole && begin < other.end && other.begin < end;
  }
};

/// A sub-buffer is a part of its parent.
buffer_part locate(cl_mem buffer);

inline bool overlap(cl_mem a, cl_mem b) { return locate(a).overlaps(locate(b)); }

}  // namespace clsoa::detail
