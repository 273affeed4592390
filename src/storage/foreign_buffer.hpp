#pragma once

// Checks on buffers that the program made.

#include "runtime/runtime.hpp"

#include <cstddef>

namespace clsoa::detail {

/// Throws clsoa::error unless the program's buffer belongs to the context and has `size` bytes,
/// and any host memory that it wraps is aligned for the words that clsoa's kernels move.
void require_buffer(const runtime& owner, cl_mem buffer, std::size_t size,
                    std::size_t alignment = sizeof(cl_uint4));

/// Whether two buffers share a byte. A sub-buffer is a part of its parent.
bool overlap(cl_mem a, cl_mem b);

}  // namespace clsoa::detail
