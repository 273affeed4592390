#pragma once

// What the ICD loader needs of any layer. The names are hidden, as one process may load two.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

namespace layer {

/// The calls of the driver, or of the next layer.
[[gnu::visibility("hidden")]] extern cl_icd_dispatch driver;

/// Each layer defines this, to replace entries of a copy of that table.
[[gnu::visibility("hidden")]] void install(cl_icd_dispatch& table);

}  // namespace layer
