#pragma once

#include "observation.hpp"

#include <string>
#include <string_view>

namespace clsoa::profiler {

/// Writes the included files into `folder`, and returns a source that includes them from there.
std::string unpack(const captured_program& program, const std::string& folder);

/// A compiler's log, with the user's files and lines in place of those that `unpack` wrote.
std::string in_users_terms(std::string log, const captured_program& program,
                           const std::string& folder);

/// Those that change what the source means. Others may be a vendor's, which another driver would
/// refuse. Oclgrind has no OpenCL C 3.0, whose optional features are all in 2.0.
std::string portable_options(std::string_view options);

}  // namespace clsoa::profiler
