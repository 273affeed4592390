#pragma once

#include "layout_model.hpp"
#include "report.hpp"

#include <cstddef>
#include <vector>

namespace clsoa::profiler {

/// Searches for the layout that suits all of a record's kernels best, and says how to get it. There
/// is one entry for each record type, most bytes saved first.
std::vector<advice> advise(const record_traffic& traffic, std::size_t sector);

}  // namespace clsoa::profiler
