#pragma once

// What the parts of the loader layer share.

#include "layer/intercepted_calls.hpp"
#include "profile/api_capture.hpp"

#include <functional>

namespace clsoa::profiler::layer {

using namespace detail;

/// The calls of the next layer, or of the driver.
inline cl_icd_dispatch next;

/// Calls `use` under the layer's one lock, unless there is no capture or writing it has failed. A
/// call that may block must not be made from within it.
void with_capture(const std::function<void(api_capture&)>& use);

/// Each of these replaces some entries of a copy of `next`.
void intercept_queues(cl_icd_dispatch& table);
void intercept_kernels(cl_icd_dispatch& table);
void intercept_commands(cl_icd_dispatch& table);

}  // namespace clsoa::profiler::layer
