// A device clock that does not depend on the machine's load. A copy lasts in proportion to its
// bytes, and a launch to those of its smallest buffer, as if it swept that one alone. A launch with
// few work-items sweeps only part of the buffer, and every command takes some time to start.

#include "guarantees/layer_entry.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <numeric>

namespace layer {
namespace {

constexpr std::size_t bytes_per_nanosecond = 16;
constexpr std::size_t most_bytes_per_work_item = 1024;
constexpr std::size_t nanoseconds_to_start = 10'000;
constexpr std::size_t no_buffer = SIZE_MAX;

// These are never destroyed, since the profiler reads times while a program exits.
std::mutex mutex;
auto& buffer_bytes = *new std::map<cl_mem, std::size_t>;
auto& argument_bytes = *new std::map<std::pair<cl_kernel, cl_uint>, std::size_t>;
auto& command_bytes = *new std::map<cl_event, std::size_t>;

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* status) {
  cl_mem buffer = driver.clCreateBuffer(context, flags, size, host, status);
  const std::scoped_lock lock(mutex);
  if (buffer != nullptr) buffer_bytes[buffer] = size;
  return buffer;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  cl_mem buffer = nullptr;
  if (value != nullptr && size == sizeof(cl_mem)) std::memcpy(&buffer, value, size);
  const std::scoped_lock lock(mutex);
  const auto found = buffer_bytes.find(buffer);
  argument_bytes[{kernel, index}] = found != buffer_bytes.end() ? found->second : no_buffer;
  return driver.clSetKernelArg(kernel, index, size, value);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
              cl_uint waits, const cl_event* wait_list, cl_event* done) {
  const cl_int status = driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                      local, waits, wait_list, done);
  if (status != CL_SUCCESS || done == nullptr) return status;
  cl_uint count = 0;
  driver.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, nullptr);
  const std::scoped_lock lock(mutex);
  std::size_t least = no_buffer;
  for (cl_uint index = 0; index < count; ++index)
    least = std::min(least, argument_bytes[{kernel, index}]);
  const std::size_t reached =
      std::accumulate(global, global + dimensions, most_bytes_per_work_item, std::multiplies<>());
  command_bytes[*done] = least == no_buffer ? 0 : std::min(least, reached);
  return status;
}

cl_int copy(cl_command_queue queue, cl_mem from, cl_mem to, std::size_t from_offset,
            std::size_t to_offset, std::size_t size, cl_uint waits, const cl_event* wait_list,
            cl_event* done) {
  const cl_int status = driver.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size,
                                                   waits, wait_list, done);
  const std::scoped_lock lock(mutex);
  if (status == CL_SUCCESS && done != nullptr) command_bytes[*done] = size;
  return status;
}

cl_int read_clock(cl_event event, cl_profiling_info what, std::size_t size, void* value,
                  std::size_t* needed) {
  const bool is_end = what == CL_PROFILING_COMMAND_END;
  const cl_int status = driver.clGetEventProfilingInfo(
      event, is_end ? CL_PROFILING_COMMAND_START : what, size, value, needed);
  const std::scoped_lock lock(mutex);
  if (status == CL_SUCCESS && is_end && value != nullptr)
    *static_cast<cl_ulong*>(value) +=
        nanoseconds_to_start + command_bytes[event] / bytes_per_nanosecond;
  return status;
}

}  // namespace

void install(cl_icd_dispatch& table) {
  table.clCreateBuffer = create_buffer;
  table.clSetKernelArg = set_argument;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueCopyBuffer = copy;
  table.clGetEventProfilingInfo = read_clock;
}

}  // namespace layer
