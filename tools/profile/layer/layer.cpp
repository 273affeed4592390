// The layer's entry points, and the life of its capture.

#include "layer/layer.hpp"

#include "profile/optional_output.hpp"
#include "system/process.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include <pthread.h>

namespace clsoa::profiler::layer {
namespace {

struct shared_capture {
  explicit shared_capture(const std::string& path, const driver_calls& driver)
      : file(path, driver) {}

  // A driver may run the program's callbacks within the calls that the capture makes.
  std::recursive_mutex mutex;
  optional_output<api_capture> file;
};

/// The file and the driver's threads belong to the parent.
std::atomic<bool> is_forked{false};

shared_capture* process_capture();

void finish_capture() {
  if (is_forked) return;
  const std::scoped_lock lock(process_capture()->mutex);
  process_capture()->file.finish();
}

shared_capture* open_capture() {
  const std::string path = with_process_id(environment(capture_variable));
  if (path.empty()) return nullptr;
#define CLSOA_NEXT(name) next.name,
  const driver_calls driver{CLSOA_DRIVER_CALLS(CLSOA_NEXT)};
#undef CLSOA_NEXT
  try {
    auto* made = new shared_capture(concat(path, layer_suffix), driver);
    pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
    // The driver has been loaded by now, so this runs before its own handlers.
    (void)std::atexit(finish_capture);
    return made;
  } catch (const std::exception& failure) {
    (void)std::fprintf(stderr, "%s\n", failure.what());
    return nullptr;
  }
}

shared_capture* process_capture() {
  static shared_capture* const instance =
      open_capture();  // Programs make calls as late as they like.
  return instance;
}

}  // namespace

void with_capture(const std::function<void(api_capture&)>& use) {
  shared_capture* const capture = is_forked ? nullptr : process_capture();
  if (capture == nullptr) return;
  const std::scoped_lock lock(capture->mutex);
  capture->file.with(std::cref(use));
}

}  // namespace clsoa::profiler::layer

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info what, std::size_t size,
                                                     void* value, std::size_t* needed) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (what != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof(version)))
    return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof(version));
  if (needed != nullptr) *needed = sizeof(version);
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target,
                                                  cl_uint* own_entries,
                                                  const cl_icd_dispatch** own) {
  using namespace clsoa::profiler::layer;
  *own_entries = std::min<cl_uint>(entries, sizeof(next) / sizeof(void*));
  // A process may hold two loaders. Either reaches every driver, so the first one serves both.
  static const cl_icd_dispatch table = [&] {
    std::memcpy(&next, target, *own_entries * sizeof(void*));
    cl_icd_dispatch made = next;
    intercept_queues(made);
    intercept_kernels(made);
    intercept_commands(made);
    return made;
  }();
  *own = &table;
  return CL_SUCCESS;
}
