#pragma once

#include <ostream>

namespace clsoa::info {

/// Tries each part of the library on the default queue, and prints a line for each. Returns whether
/// all gave the host's results.
bool run_self_test(std::ostream& out);

}  // namespace clsoa::info
