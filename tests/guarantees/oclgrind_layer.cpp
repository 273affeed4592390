// Makes Oclgrind 21.10's check for uninitialised values usable. It forgets the rest of a buffer
// each time the host writes a part, and gives a new buffer the state of a released one. So this
// writes the whole buffer again, and releases none. A buffer that only kernels write is checked to
// the byte.

#include "guarantees/layer_entry.hpp"

#include <cstddef>
#include <tuple>
#include <vector>

namespace layer {
namespace {

template <auto Call, std::size_t Target, class... Args>
cl_int write_whole(cl_command_queue queue, Args... args) {
  const cl_int status = (driver.*Call)(queue, args...);
  if (status != CL_SUCCESS) return status;
  cl_mem buffer = std::get<Target>(std::tuple(args...));
  std::size_t size = 0;
  driver.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(size), &size, nullptr);
  std::vector<std::byte> all(size);
  driver.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, all.data(), 0, nullptr, nullptr);
  return driver.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, all.data(), 0, nullptr,
                                     nullptr);
}

}  // namespace

void install(cl_icd_dispatch& table) {
  table.clEnqueueWriteBuffer = write_whole<&cl_icd_dispatch::clEnqueueWriteBuffer, 0>;
  table.clEnqueueWriteBufferRect = write_whole<&cl_icd_dispatch::clEnqueueWriteBufferRect, 0>;
  table.clEnqueueFillBuffer = write_whole<&cl_icd_dispatch::clEnqueueFillBuffer, 0>;
  table.clEnqueueCopyBuffer = write_whole<&cl_icd_dispatch::clEnqueueCopyBuffer, 1>;
  table.clEnqueueUnmapMemObject = write_whole<&cl_icd_dispatch::clEnqueueUnmapMemObject, 0>;
  table.clReleaseMemObject = [](cl_mem) { return CL_SUCCESS; };
}

}  // namespace layer
