// Every queue is made to keep times, and a program that did not ask for them cannot tell.

#include "layer/layer.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace clsoa::profiler::layer {
namespace {

using property_list = std::vector<cl_queue_properties>;

/// The queues that keep times only for the layer, each with the list that the program gave.
class altered_queues {
 public:
  void set(cl_command_queue queue, std::optional<property_list> asked) {
    const std::scoped_lock lock(mutex_);
    known_[queue] = std::move(asked);
  }

  std::optional<property_list> find(cl_command_queue queue) {
    const std::scoped_lock lock(mutex_);
    const auto found = known_.find(queue);
    return found != known_.end() ? found->second : std::nullopt;
  }

 private:
  std::mutex mutex_;
  std::map<cl_command_queue, std::optional<property_list>> known_;
};

altered_queues& altered() {
  static auto& instance = *new altered_queues;
  return instance;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties flags, cl_int* status) {
  cl_command_queue queue =
      next.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
  const bool is_altered = (flags & CL_QUEUE_PROFILING_ENABLE) == 0;
  altered().set(queue,
                is_altered && queue != nullptr ? std::optional(property_list()) : std::nullopt);
  return queue;
}

cl_command_queue create_queue_from_list(cl_context context, cl_device_id device,
                                        const cl_queue_properties* list, cl_int* status) {
  property_list asked;
  property_list timed{CL_QUEUE_PROPERTIES, 0};
  for (const cl_queue_properties* each = list; each != nullptr && *each != 0; each += 2) {
    asked.insert(asked.end(), each, each + 2);
    if (*each == CL_QUEUE_PROPERTIES) {
      timed[1] = each[1];
    } else {
      timed.insert(timed.end(), each, each + 2);
    }
  }
  if (list != nullptr) asked.push_back(0);
  const bool is_altered = (timed[1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0;
  timed[1] |= CL_QUEUE_PROFILING_ENABLE;
  timed.push_back(0);
  cl_command_queue queue = next.clCreateCommandQueueWithProperties(
      context, device, is_altered ? timed.data() : list, status);
  altered().set(queue, is_altered && queue != nullptr ? std::optional(asked) : std::nullopt);
  return queue;
}

cl_int queue_info(cl_command_queue queue, cl_command_queue_info what, std::size_t size, void* value,
                  std::size_t* needed) {
  const std::optional<property_list> asked = altered().find(queue);
  if (asked && what == CL_QUEUE_PROPERTIES_ARRAY) {
    const cl_int status = next.clGetCommandQueueInfo(queue, what, 0, nullptr, nullptr);
    const std::size_t bytes = asked->size() * sizeof(cl_queue_properties);
    if (status != CL_SUCCESS) return status;
    if (value != nullptr && size < bytes) return CL_INVALID_VALUE;
    if (value != nullptr) std::ranges::copy(*asked, static_cast<cl_queue_properties*>(value));
    if (needed != nullptr) *needed = bytes;
    return CL_SUCCESS;
  }
  const cl_int status = next.clGetCommandQueueInfo(queue, what, size, value, needed);
  if (asked && what == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value != nullptr)
    *static_cast<cl_command_queue_properties*>(value) &= ~cl_bitfield{CL_QUEUE_PROFILING_ENABLE};
  return status;
}

cl_int event_time(cl_event event, cl_profiling_info what, std::size_t size, void* value,
                  std::size_t* needed) {
  if (altered().find(info_of<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE)))
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  return next.clGetEventProfilingInfo(event, what, size, value, needed);
}

}  // namespace

void intercept_queues(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_queue_from_list;
  table.clGetCommandQueueInfo = queue_info;
  table.clGetEventProfilingInfo = event_time;
}

}  // namespace clsoa::profiler::layer
