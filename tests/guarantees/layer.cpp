#include "guarantees/layer.hpp"

#include "guarantees/layer_entry.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace layer {
namespace {

constexpr cl_int injected = CL_OUT_OF_RESOURCES;

struct buffer_state {
  std::size_t size = 0;
  const char* host = nullptr;
  std::multimap<void*, void*> mappings;  ///< With the queue, if they are for writing.
};

struct layer_state {
  std::recursive_mutex mutex;
  std::optional<fault> armed;
  std::size_t countdown = 0;
  std::string victim;
  std::set<void*> polled;          ///< Events that were found pending since the fault was armed.
  std::map<void*, void*> aborted;  ///< Events, and their queues.
  std::set<void*> stalled;         ///< Queues with an aborted command that nobody has asked after.

  std::map<void*, std::size_t> references;
  std::map<void*, buffer_state> buffers;
  std::map<void*, std::map<cl_uint, void*>> arguments;
  counts totals;
  disguise device;
  std::set<std::string> violations;
};

std::atomic<bool> loaded{false};
std::atomic<bool> forbidden{false};
thread_local bool spared = false;
layer_state& state = *new layer_state;  // Outlives global containers.

/// It is never held across a call that blocks.
std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(state.mutex); }

void enter(std::string_view name) {
  if (!forbidden) return;
  std::fprintf(stderr, "%s was called after exit had begun\n", std::string(name).c_str());
  std::_Exit(EXIT_FAILURE);
}

bool strikes(fault kind, std::string_view name) {
  const auto held = lock();
  if (state.armed != kind || spared) return false;
  if (!state.victim.empty()) return kind == fault::outage;
  if (state.countdown-- > 0) return false;
  state.victim = name;
  return true;
}

bool is_pending(cl_event event) {
  cl_int status = CL_COMPLETE;
  driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, nullptr);
  return status > CL_COMPLETE;
}

/// Were each poll a call to fail, a slow device would have no end of them.
bool is_repeated_poll(cl_event event, cl_event_info what) {
  if (what != CL_EVENT_COMMAND_EXECUTION_STATUS || !is_pending(event)) return false;
  const auto held = lock();
  return state.armed && state.victim.empty() && !state.polled.insert(event).second;
}

void require(bool rule, std::string_view name, std::string_view otherwise) {
  if (!rule) state.violations.insert(std::string(name) + ": " + std::string(otherwise));
}

std::uint64_t limit(cl_device_info what) {
  const auto found = state.device.numbers.find(what);
  return found != state.device.numbers.end() ? found->second : UINT64_MAX;
}

void hide_extension(void* list, const char* name) {
  if (char* at = std::strstr(static_cast<char*>(list), name))
    std::fill_n(at, std::strlen(name), ' ');
}

bool is_stalled(void* queue) {
  const auto held = lock();
  return state.stalled.contains(queue);
}

/// A command of another queue may be waiting for the unmapping, which is allowed.
void require_unmapped(std::string_view name, void* queue, void* buffer) {
  const auto found = state.buffers.find(buffer);
  if (found == state.buffers.end()) return;
  for (const auto& [pointer, writer] : found->second.mappings) {
    require(writer != queue, name, "a buffer is mapped for writing");
  }
}

template <auto A, auto B>
constexpr bool same = false;
template <auto A>
constexpr bool same<A, A> = true;

/// Stands in for the dispatch table's entry `Call`.
template <auto Call, class = std::remove_reference_t<decltype(driver.*Call)>>
struct hook;

#define IS(call) same<Call, &cl_icd_dispatch::call>

template <auto Call, class Result, class... Args>
struct hook<Call, Result (*)(Args...)> {
  using arguments = std::tuple<Args...>;
  static inline std::string_view name;
  static constexpr bool is_command = (std::is_same_v<Args, cl_event*> || ...);
  static constexpr bool ends_wait = IS(clFinish) || IS(clWaitForEvents) || IS(clSetUserEventStatus);

  static Result call(Args... list) {
    enter(name);
    arguments args{list...};
    bool may_fail = true;
    if constexpr (IS(clGetEventInfo))
      may_fail = !is_repeated_poll(std::get<0>(args), std::get<1>(args));
    if (may_fail && strikes(fault::refusal, name)) return refuse(args, injected);
    if (may_fail && strikes(fault::outage, name)) {
      // A dead device touches no more memory, and keeps nothing mapped.
      if constexpr (ends_wait) (driver.*Call)(list...);
      if constexpr (IS(clEnqueueUnmapMemObject)) {
        std::get<cl_event*>(args) = nullptr;
        const auto held = lock();
        if (state.buffers[std::get<1>(args)].mappings.contains(std::get<2>(args))) {
          std::apply(driver.*Call, args);
          record(args, nullptr, false);
        }
      }
      return refuse(args, injected);
    }
    if (const cl_int status = inspect(args); status != CL_SUCCESS) return refuse(args, status);

    const bool aborts = is_command && strikes(fault::abortion, name);
    bool idles = false;
    if constexpr (IS(clEnqueueNDRangeKernel)) idles = is_stalled(std::get<0>(args));
    Result result = aborts || idles ? pretend(args) : std::apply(driver.*Call, args);
    const auto held = lock();
    if constexpr (std::is_pointer_v<Result>) {
      if (result != nullptr) record(args, result, aborts);
    } else if (result == CL_SUCCESS) {
      record(args, nullptr, aborts);
      result = amend(args);
    }
    return result;
  }

  static Result refuse(arguments& args, cl_int status) {
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* out = std::get<sizeof...(Args) - 1>(args)) *out = status;
      return nullptr;
    } else {
      return status;
    }
  }

  static Result pretend(arguments& args) {
    if constexpr (is_command && !IS(clEnqueueMapBuffer) && !IS(clEnqueueUnmapMemObject) &&
                  !IS(clEnqueueBarrierWithWaitList)) {
      return driver.clEnqueueMarkerWithWaitList(std::get<0>(args), 0, nullptr,
                                                std::get<cl_event*>(args));
    } else {
      return std::apply(driver.*Call, args);
    }
  }

  static cl_int inspect([[maybe_unused]] arguments& args) {
    const auto held = lock();
    if constexpr (IS(clCreateBuffer)) {
      const auto [context, flags, size, pointer, status] = args;
      const auto* host = static_cast<const char*>(pointer);
      require(size > 0 && size <= limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE), name, "bad size");
      for (const auto& [handle, other] : state.buffers) {
        require(
            !host || !other.host || host + size <= other.host || other.host + other.size <= host,
            name, "two buffers wrap the same memory");
      }
      if ((host && !state.device.allows_pins) ||
          count().buffer_bytes + size > state.device.memory) {
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
      }
    } else if constexpr (IS(clEnqueueReadBuffer) || IS(clEnqueueWriteBuffer)) {
      require(std::get<4>(args) > 0, name, "no bytes");
      require_unmapped(name, std::get<0>(args), std::get<1>(args));
    } else if constexpr (IS(clEnqueueCopyBuffer) || IS(clEnqueueFillBuffer)) {
      require(std::get<5>(args) > 0, name, "no bytes");
      require_unmapped(name, std::get<0>(args), std::get<1>(args));
      if constexpr (IS(clEnqueueFillBuffer)) {
        require(std::has_single_bit(std::get<3>(args)) && std::get<3>(args) <= 128, name,
                "bad pattern");
        require(std::get<4>(args) + std::get<5>(args) <= INT32_MAX, name, "it hangs NVIDIA");
      }
    } else if constexpr (IS(clEnqueueMapBuffer)) {
      require(std::get<5>(args) > 0, name, "no bytes");
    } else if constexpr (IS(clSetKernelArg)) {
      require(std::get<2>(args) > 0, name, "no bytes");
    } else if constexpr (IS(clEnqueueNDRangeKernel)) {
      std::size_t group = 1;
      for (cl_uint axis = 0; axis < std::get<2>(args); ++axis) {
        require(std::get<4>(args)[axis] > 0, name, "no work-items");
        if (const std::size_t* local = std::get<5>(args)) group *= local[axis];
      }
      require(group <= limit(CL_DEVICE_MAX_WORK_GROUP_SIZE), name, "the work-group is too large");
      const auto& bound = state.arguments[std::get<1>(args)];
      require(bound.size() * sizeof(cl_mem) <= limit(CL_DEVICE_MAX_PARAMETER_SIZE), name,
              "too many parameters");
      for (const auto& [index, buffer] : bound) require_unmapped(name, std::get<0>(args), buffer);
    }
    return CL_SUCCESS;
  }

  static void record([[maybe_unused]] arguments& args, [[maybe_unused]] void* made,
                     [[maybe_unused]] bool aborts) {
    if constexpr (is_command) {
      ++state.totals.commands;
      if (cl_event* done = std::get<cl_event*>(args)) {
        ++state.references[*done];
        if (aborts) state.stalled.insert(state.aborted[*done] = std::get<0>(args));
      }
    } else if constexpr (std::is_pointer_v<Result>) {
      ++state.references[made];
    } else if constexpr (sizeof...(Args) == 1 && !IS(clFlush) && !IS(clFinish)) {
      ++state.references[std::get<0>(args)];
    }

    if constexpr (IS(clCreateBuffer)) {
      const bool wraps = (std::get<1>(args) & CL_MEM_USE_HOST_PTR) != 0;
      state.buffers[made] = {
          std::get<2>(args), wraps ? static_cast<const char*>(std::get<3>(args)) : nullptr, {}};
    } else if constexpr (IS(clEnqueueMapBuffer)) {
      state.buffers[std::get<1>(args)].mappings.emplace(
          made, std::get<3>(args) != CL_MAP_READ ? std::get<0>(args) : nullptr);
    } else if constexpr (IS(clEnqueueUnmapMemObject)) {
      auto& mappings = state.buffers[std::get<1>(args)].mappings;
      if (const auto found = mappings.find(std::get<2>(args)); found != mappings.end()) {
        mappings.erase(found);
      }
    } else if constexpr (IS(clSetKernelArg)) {
      const auto [kernel, index, size, value] = args;
      void*& buffer = state.arguments[kernel][index] = nullptr;
      if (size == sizeof(buffer) && value != nullptr) std::memcpy(&buffer, value, size);
    } else if constexpr (IS(clEnqueueWriteBuffer) || IS(clEnqueueReadBuffer)) {
      (IS(clEnqueueReadBuffer) ? state.totals.bytes_read : state.totals.bytes_written) +=
          std::get<4>(args);
    } else if constexpr (IS(clEnqueueWriteBufferRect) || IS(clEnqueueReadBufferRect)) {
      const std::size_t* region = std::get<5>(args);
      (IS(clEnqueueReadBufferRect) ? state.totals.bytes_read : state.totals.bytes_written) +=
          region[0] * region[1] * region[2];
    }
  }

  /// Changes the driver's answer to suit aborted commands and the disguise.
  static cl_int amend([[maybe_unused]] arguments& args) {
    if constexpr (IS(clWaitForEvents)) {
      const auto [size, events] = args;
      if (std::any_of(events, events + size,
                      [](cl_event e) { return state.aborted.contains(e); })) {
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
      }
    } else if constexpr (IS(clGetEventInfo)) {
      const auto [event, what, size, value, needed] = args;
      auto* status = static_cast<cl_int*>(value);
      if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && state.aborted.contains(event) &&
          *status == CL_COMPLETE) {
        *status = injected;
        state.stalled.erase(state.aborted[event]);
      }
    } else if constexpr (IS(clGetDeviceInfo)) {
      const auto [device, what, size, value, needed] = args;
      if (value == nullptr) return CL_SUCCESS;
      if (const std::uint64_t number = limit(what); number != UINT64_MAX) {
        std::memcpy(value, &number, std::min(size, sizeof(number)));
      } else if (what == CL_DEVICE_EXTENSIONS) {
        hide_extension(value, "cl_nv_create_buffer");  // Its call would go around the layer.
        if (!state.device.has_double) hide_extension(value, "cl_khr_fp64");
      }
    } else if constexpr (IS(clGetKernelWorkGroupInfo)) {
      if (std::get<2>(args) == CL_KERNEL_WORK_GROUP_SIZE) {
        auto& size = *static_cast<std::size_t*>(std::get<4>(args));
        size = std::min<std::size_t>(size, limit(CL_DEVICE_MAX_WORK_GROUP_SIZE));
      }
    }
    return CL_SUCCESS;
  }
};

bool is_unset_user_event(cl_event event) {
  cl_command_type type = 0;
  driver.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(type), &type, nullptr);
  return type == CL_COMMAND_USER && is_pending(event);
}

template <auto Call, class Handle>
cl_int release(Handle object) {
  enter("a release");
  {
    const auto held = lock();
    const auto found = state.references.find(object);
    require(found != state.references.end(), "a release", "there is no such reference");
    if (found != state.references.end() && --found->second == 0) {
      if constexpr (std::is_same_v<Handle, cl_event>) {
        require(!is_unset_user_event(object), "a release", "a user event was never set");
      }
      state.references.erase(found);
      state.aborted.erase(object);
      state.stalled.erase(object);
      state.arguments.erase(object);
      if (const auto buffer = state.buffers.extract(object)) {
        state.totals.mappings += buffer.mapped().mappings.size();  // These can never be unmapped.
      }
    }
  }
  return (driver.*Call)(object);
}

}  // namespace

void install(cl_icd_dispatch& table) {
  loaded = true;
#define HOOK(entry)                              \
  hook<& cl_icd_dispatch::entry>::name = #entry; \
  table.entry = hook<&cl_icd_dispatch::entry>::call;
#define COUNTED(type) \
  HOOK(clRetain##type) table.clRelease##type = release<&cl_icd_dispatch::clRelease##type>;
  // clang-format off
  COUNTED(Context) COUNTED(CommandQueue) COUNTED(MemObject)
  COUNTED(Program) COUNTED(Kernel) COUNTED(Event)
  HOOK(clCreateContext) HOOK(clCreateCommandQueue) HOOK(clCreateCommandQueueWithProperties)
  HOOK(clCreateBuffer) HOOK(clCreateProgramWithSource) HOOK(clCreateKernel) HOOK(clCreateUserEvent)
  HOOK(clGetDeviceInfo) HOOK(clGetCommandQueueInfo) HOOK(clGetMemObjectInfo) HOOK(clGetEventInfo)
  HOOK(clGetProgramInfo) HOOK(clGetProgramBuildInfo) HOOK(clGetKernelInfo) HOOK(clGetKernelArgInfo)
  HOOK(clGetKernelWorkGroupInfo) HOOK(clBuildProgram) HOOK(clSetKernelArg)
  HOOK(clSetUserEventStatus) HOOK(clWaitForEvents) HOOK(clFlush) HOOK(clFinish)
  HOOK(clEnqueueReadBuffer) HOOK(clEnqueueReadBufferRect) HOOK(clEnqueueWriteBuffer)
  HOOK(clEnqueueWriteBufferRect) HOOK(clEnqueueCopyBuffer) HOOK(clEnqueueFillBuffer)
  HOOK(clEnqueueMapBuffer) HOOK(clEnqueueUnmapMemObject) HOOK(clEnqueueNDRangeKernel)
  HOOK(clEnqueueMarkerWithWaitList) HOOK(clEnqueueBarrierWithWaitList)
  // clang-format on
}

bool is_loaded() { return loaded; }

void arm(fault kind, std::size_t skipped) {
  const auto held = lock();
  state.armed = kind;
  state.countdown = skipped;
  state.polled.clear();
}

std::string disarm() {
  const auto held = lock();
  state.armed.reset();
  return std::exchange(state.victim, {});
}

void spare_this_thread(bool on) { spared = on; }

counts count() {
  const auto held = lock();
  counts result = state.totals;
  for (const auto& [object, references] : state.references) result.references += references;
  for (const auto& [object, buffer] : state.buffers) {
    ++result.buffers;
    result.buffer_bytes += buffer.size;
    result.pins += buffer.host != nullptr ? 1 : 0;
    result.mappings += buffer.mappings.size();
  }
  return result;
}

void wear(const disguise& device) {
  const auto held = lock();
  state.device = device;
}

std::set<std::string> take_violations() {
  const auto held = lock();
  return std::exchange(state.violations, {});
}

void forbid_calls() { forbidden = true; }

}  // namespace layer
