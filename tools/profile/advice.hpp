#pragma once

#include "layout_model.hpp"
#include "report.hpp"

#include <cstddef>

namespace clsoa::profiler {

/// Searches for the layout that suits all the record's kernels best, and says how to get it.
advice advise(const record_use& use, std::size_t sector);

}  // namespace clsoa::profiler
