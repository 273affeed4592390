#include "runtime/fork.hpp"

#include "runtime/trace.hpp"
#include "system/process.hpp"

#include <clsoa/error.hpp>

namespace clsoa::detail {

void watch_for_fork() {
  [[maybe_unused]] static const bool is_watching = [] {
    on_fork([] {
      forked = true;
      active_tracer = nullptr;  // Its files and figures are the parent's.
    });
    return true;
  }();
}

bool has_no_driver_threads() noexcept { return is_forked_child() || other_threads_were_ended(); }

void refuse_forked_child() {
  throw error(
      "this process was forked after its parent began to use OpenCL, and the driver's threads "
      "stayed with the parent; fork before the first use of clsoa, or exec in the child",
      CL_INVALID_OPERATION);
}

}  // namespace clsoa::detail
