#include "profile/kernel_totals.hpp"

#include "profile/format.hpp"
#include "profile/launch_facts.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

/// Nothing if the command failed.
std::optional<std::chrono::nanoseconds> device_time(const event& command, cl_profiling_info what) {
  cl_ulong time = 0;
  if (clGetEventProfilingInfo(command.get(), what, sizeof(time), &time, nullptr) != CL_SUCCESS)
    return std::nullopt;
  return std::chrono::nanoseconds(time);
}

/// Code on a CPU is judged by the GPU that it is likely meant for.
std::uint64_t warp_of(const traced_launch& launch) {
  cl_device_id device = device_of(launch.stream);
  if ((query<cl_device_type>(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_TYPE}) &
       CL_DEVICE_TYPE_CPU) != 0)
    return 32;
  return std::max<std::size_t>(
      1,
      query<std::size_t>(clGetKernelWorkGroupInfo, launch.kernel, device,
                         cl_kernel_work_group_info{CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE}));
}

}  // namespace

kernel_totals::queue_state& kernel_totals::state_of(const command_stream& stream) {
  if (const auto known = queues_.find(stream.get()); known != queues_.end()) return known->second;
  constexpr std::size_t most_held = 64;
  if (queues_.size() >= most_held) {
    collect();
    std::erase_if(queues_, [](const auto& each) { return each.second.pending.empty(); });
  }
  const auto ask = [&]<class T>(T /*tag*/, cl_command_queue_info what) {
    return query<T>(clGetCommandQueueInfo, stream.get(), what);
  };
  queue_state made;
  made.held = handle<cl_command_queue>::retain(stream.get());
  made.track =
      concat("queue ", ++queues_seen_, " on ", *devices_.insert(device_name_of(stream)).first);
  if ((ask(cl_command_queue_properties{}, CL_QUEUE_PROPERTIES) & CL_QUEUE_PROFILING_ENABLE) == 0) {
    made.timed_twin.emplace(ask(cl_context{}, CL_QUEUE_CONTEXT), device_of(stream));
  }
  return queues_[stream.get()] = std::move(made);
}

event kernel_totals::launch(const traced_launch& what) {
  queue_state& queue = state_of(what.stream);
  collect(queue);
  const std::uint64_t bytes = bytes_bound(what);

  // The twin takes the launch's place in the queue's order. Each flushes before the other waits.
  const command_stream& timed = queue.timed_twin ? *queue.timed_twin : what.stream;
  if (queue.timed_twin) {
    const event before = what.stream.marker();
    what.stream.flush();
    timed.wait_for(before.get());
  }
  const chrome_trace::time enqueued = std::chrono::steady_clock::now();
  event done = what.run_on(timed);
  if (queue.timed_twin) {
    timed.flush();
    what.stream.wait_for(done.get());
  }

  kernel_state& kernel = kernels_[{what.internal, std::string(what.name)}];
  ++kernel.total.launches;
  kernel.total.bytes_bound += bytes;
  if (kernel.total.launches == 1) {
    kernel.total.name = what.name;
    kernel.total.internal = what.internal;
    kernel.warp = warp_of(what);
  }
  if (!what.internal) check_group_size(what, kernel);
  queue.pending.push_back({done, &kernel, enqueued, bytes});
  return done;
}

void kernel_totals::check_group_size(const traced_launch& what, kernel_state& kernel) {
  const extent global = global_size(what);
  const bool driver_chooses = what.local == nullptr;
  constexpr std::uint64_t largest_group = 1024;
  const std::uint64_t size =
      volume(driver_chooses ? likely_group(global, kernel.warp, largest_group) : local_size(what));
  if (size >= kernel.warp || size == volume(global)) return;
  ++kernel.narrow_launches;
  kernel.narrow_size = size;
  kernel.driver_chose = driver_chooses;
}

void kernel_totals::collect(queue_state& queue) {
  for (; !queue.pending.empty() && has_ended(queue.pending.front().done);
       queue.pending.pop_front()) {
    const timed_launch& each = queue.pending.front();
    const auto queued = device_time(each.done, CL_PROFILING_COMMAND_QUEUED);
    const auto start = device_time(each.done, CL_PROFILING_COMMAND_START);
    const auto end = device_time(each.done, CL_PROFILING_COMMAND_END);
    if (!queued || !start || !end || *end < *start) continue;
    kernel_profile& total = each.kernel->total;
    total.seconds += std::chrono::duration<double>(*end - *start).count();
    // One offset for all keeps the launches from overlapping on the host's clock.
    if (!queue.clock_offset) queue.clock_offset = each.enqueued.time_since_epoch() - *queued;
    on_timed_({queue.track, total.internal ? "internal kernel" : "kernel", total.name,
               chrome_trace::time(*start + *queue.clock_offset), *end - *start, each.bytes});
  }
}

void kernel_totals::collect() {
  for (auto& each : queues_) collect(each.second);
}

std::vector<event> kernel_totals::unfinished() const {
  std::vector<event> result;
  for (const auto& each : queues_) {
    for (const timed_launch& launch : each.second.pending) result.push_back(launch.done);
  }
  return result;
}

void kernel_totals::add_to(profile_report& report) const {
  report.devices.assign(devices_.begin(), devices_.end());
  for (const auto& [key, kernel] : kernels_) {
    report.kernels.push_back(kernel.total);
    if (kernel.narrow_launches == 0) continue;
    report.waste.push_back(concat(
        "Kernel ", in_quotes(kernel.total.name), " had work-groups smaller than a warp of ",
        kernel.warp, " in ", counted(kernel.narrow_launches, "launch", "launches"),
        kernel.driver_chose ? concat(": no size above ", kernel.narrow_size,
                                     " divides its range. Make it return for an index past the "
                                     "end, and then launch it with clsoa::at_least.")
                            : concat(": ", kernel.narrow_size,
                                     " work-items leave the other lanes idle. Use a multiple of ",
                                     kernel.warp, ".")));
  }
  std::ranges::stable_sort(report.kernels, std::greater<>(), &kernel_profile::seconds);
}

}  // namespace clsoa::detail
