#pragma once

// The calls that a capture makes for itself. Within a loader layer they must go to the next layer,
// and not back to the loader, so they are made through this table.

#include <clsoa/detail/cl.hpp>

#include <cstddef>
#include <string>

#define CLSOA_DRIVER_CALLS(CALL) \
  CALL(clCreateBuffer)           \
  CALL(clEnqueueCopyBuffer)      \
  CALL(clEnqueueReadBuffer)      \
  CALL(clFlush)                  \
  CALL(clGetCommandQueueInfo)    \
  CALL(clGetDeviceInfo)          \
  CALL(clGetEventInfo)           \
  CALL(clGetEventProfilingInfo)  \
  CALL(clGetKernelInfo)          \
  CALL(clGetMemObjectInfo)       \
  CALL(clReleaseEvent)           \
  CALL(clReleaseMemObject)       \
  CALL(clRetainEvent)

namespace clsoa::detail {

struct driver_calls {
#define CLSOA_MEMBER(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  CLSOA_DRIVER_CALLS(CLSOA_MEMBER)
#undef CLSOA_MEMBER

  /// Whether the command has ended, well or badly.
  [[nodiscard]] bool has_ended(cl_event command) const;
  /// Zero if the command failed, or its queue keeps no times.
  [[nodiscard]] cl_ulong nanoseconds_of(cl_event command) const;
};

/// Calls a clGet...Info function. A failure gives zero or an empty string, since a capture must not
/// disturb a program that is about to find its own mistake.
template <class T, class Query, class Object>
T info_of(Query function, Object object, cl_uint what) {
  T result{};
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    if (function(object, what, 0, nullptr, &size) != CL_SUCCESS || size == 0) return result;
    result.resize(size + 1);
    function(object, what, size, result.data(), nullptr);
    result.resize(result.find('\0'));
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
    function(object, what, sizeof(T), &result, nullptr);
  }
  return result;
}

inline bool driver_calls::has_ended(cl_event command) const {
  return info_of<cl_int>(clGetEventInfo, command, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

inline cl_ulong driver_calls::nanoseconds_of(cl_event command) const {
  const auto start =
      info_of<cl_ulong>(clGetEventProfilingInfo, command, CL_PROFILING_COMMAND_START);
  const auto end = info_of<cl_ulong>(clGetEventProfilingInfo, command, CL_PROFILING_COMMAND_END);
  // Older versions of rusticl give every command the times 0, 1, 2 and 3.
  return start != 0 && end > start + 1 ? end - start : 0;
}

}  // namespace clsoa::detail
