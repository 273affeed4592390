// Which runtimes exist: one for each queue, drained at exit.

#include "runtime/device_choice.hpp"
#include "runtime/fork.hpp"
#include "runtime/process_exit.hpp"
#include "runtime/runtime.hpp"
#include "system/process.hpp"

#include <array>
#include <mutex>
#include <vector>

namespace clsoa::detail {
namespace {

struct runtime_registry {
  std::recursive_mutex mutex;
  std::vector<std::weak_ptr<runtime>> known;

  std::vector<runtime_ptr> living() {
    const std::scoped_lock lock(mutex);
    std::erase_if(known, [](const std::weak_ptr<runtime>& each) { return each.expired(); });
    std::vector<runtime_ptr> result;
    for (const std::weak_ptr<runtime>& each : known) {
      if (runtime_ptr alive = each.lock()) result.push_back(std::move(alive));
    }
    return result;
  }
};

runtime_registry& runtimes() {
  static auto& instance = *new runtime_registry;  // Outlives global containers.
  return instance;
}

// Exiting with a launch pending can crash PoCL.
void drain_all() noexcept {
  for (const runtime_ptr& each : runtimes().living()) {
    // Oclgrind runs nothing in the background, and its state for this thread is gone by now.
    if (each->caps().is_simulator) continue;
    try {
      each->finish();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): there is nobody left to tell
    }
  }
}

// A forked child cannot join the runtime's threads, nor destroy what they were waiting on.
void destroy_unless_forked(const runtime* unused) noexcept {
  if (!has_no_driver_threads()) delete unused;
}

}  // namespace

runtime_ptr open_device(cl_device_id device) {
  require_unforked();
  auto* platform =
      query<cl_platform_id>(clGetDeviceInfo, device, cl_device_info{CL_DEVICE_PLATFORM});
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
  const handle<cl_context> context = create("creating a context", clCreateContext,
                                            properties.data(), 1U, &device, nullptr, nullptr);
  return adopt_queue(command_stream(context.get(), device).get());
}

runtime_ptr& default_runtime() {
  const auto best = [] { return choose_device(list_devices(), environment("CLSOA_DEVICE")).id; };
  // Both outlive global containers. The first is kept even if the program assigns another.
  static const runtime_ptr& first = *new runtime_ptr(open_device(best()));
  static runtime_ptr& instance = *new runtime_ptr(first);
  return instance;
}

runtime_ptr adopt_queue(cl_command_queue queue) {
  if (queue == nullptr) throw error("cannot adopt a null command queue", CL_INVALID_COMMAND_QUEUE);
  require_unforked();
  watch_for_fork();
  // clsoa's threads and its work at exit run this code for as long as the process lives.
  keep_loaded(reinterpret_cast<const void*>(&drain_all));
  const std::scoped_lock lock(runtimes().mutex);
  for (const runtime_ptr& each : runtimes().living()) {
    if (each->native_queue() == queue) return each;
  }
  runtime_ptr made(new runtime(handle<cl_command_queue>::retain(queue)), destroy_unless_forked);
  runtimes().known.push_back(made);
  before_exit(drain_all);
  return made;
}

runtime_ptr runtime_on(cl_context context) {
  require_unforked();
  runtime_ptr found;
  for (const runtime_ptr& each : runtimes().living()) {
    if (each->context() != context) continue;
    if (found) return nullptr;
    found = each;
  }
  return found;
}

}  // namespace clsoa::detail
