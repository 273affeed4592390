#pragma once

// Asks the device's compiler what a typedef stands for. The answer comes back as a kernel's
// required work-group size, so nothing has to run.

#include <clsoa/detail/shape.hpp>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace clsoa::detail {

/// To append to the source that defines the types: one kernel for each.
std::string type_probe_source(std::span<const std::string> type_names);

std::string type_probe_name(std::size_t index);

/// Nothing for a type that is neither a scalar nor a vector.
std::optional<value_type> decode_type_probe(const std::array<std::size_t, 3>& group_size);

}  // namespace clsoa::detail
