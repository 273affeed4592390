#include "storage/foreign_buffer.hpp"

#include "schema/text.hpp"

#include <cstdint>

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

buffer_part locate(cl_mem buffer) {
  auto* parent =
      query<cl_mem>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_ASSOCIATED_MEMOBJECT});
  if (parent == nullptr) return {buffer};
  const auto begin = query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_OFFSET});
  const auto size = query<std::size_t>(clGetMemObjectInfo, buffer, cl_mem_info{CL_MEM_SIZE});
  return {parent, begin, begin + size};
}

}  // namespace clsoa::detail
