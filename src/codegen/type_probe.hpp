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

struct probed_name {
  std::string name;
  bool needs_size = false;  ///< Only then must the type be complete.
};

struct probed_type {
  std::optional<value_type> value;  ///< Nothing for a type that is neither a scalar nor a vector.
  /// The size of such a type if it was asked for, or else zero. More than 128 bytes count as 129.
  std::size_t size = 0;
};

/// To append to the source that defines the types: one kernel for each.
std::string type_probe_source(std::span<const probed_name> types);

std::string type_probe_name(std::size_t index);

probed_type decode_type_probe(const std::array<std::size_t, 3>& group_size);

}  // namespace clsoa::detail
