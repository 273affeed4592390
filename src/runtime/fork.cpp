#include "runtime/fork.hpp"

#include "runtime/trace.hpp"

#include <clsoa/error.hpp>

#include <pthread.h>

namespace clsoa::detail {

void watch_for_fork() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] {
    forked = true;
    active_tracer = nullptr;  // Its files and figures are the parent's.
  });
}

void refuse_forked_child() {
  throw error(
      "this process was forked after its parent began to use OpenCL, and the driver's threads "
      "stayed with the parent; fork before the first use of clsoa, or exec in the child",
      CL_INVALID_OPERATION);
}

}  // namespace clsoa::detail
