#include "storage/foreign_buffer.hpp"

#include "schema/text.hpp"

#include <cstdint>
#include <tuple>

namespace clsoa::detail {

void require_buffer(const runtime& owner, cl_mem buffer, std::size_t size, std::size_t alignment) {
  if (buffer == nullptr) throw error("the buffer is null", CL_INVALID_MEM_OBJECT);
  if (query<cl_context>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_CONTEXT}) !=
      owner.context()) {
    throw error("the buffer belongs to another context than the queue", CL_INVALID_CONTEXT);
  }
  const auto present = query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_SIZE});
  if (present < size) throw error(concat("the buffer has ", present, " bytes, but needs ", size));
  // PoCL works in that very memory, and crashes on a misaligned vector.
  const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_FLAGS});
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) return;
  const void* wrapped = query<void*>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_HOST_PTR});
  if (reinterpret_cast<std::uintptr_t>(wrapped) % alignment != 0) {
    throw error(concat("the buffer wraps host memory that is not aligned to ", alignment,
                       " bytes; align it, or use CL_MEM_COPY_HOST_PTR"));
  }
}

bool overlap(cl_mem a, cl_mem b) {
  const auto place_of = [](cl_mem buffer) {
    auto* parent =
        query<cl_mem>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_ASSOCIATED_MEMOBJECT});
    const auto begin = query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_OFFSET});
    const auto size = query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_SIZE});
    return std::tuple(parent != nullptr ? parent : buffer, begin, begin + size);
  };
  const auto [a_whole, a_begin, a_end] = place_of(a);
  const auto [b_whole, b_begin, b_end] = place_of(b);
  return a_whole == b_whole && a_begin < b_end && b_begin < a_end;
}

}  // namespace clsoa::detail
