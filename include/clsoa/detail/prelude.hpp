#pragma once

#include <clsoa/detail/shape.hpp>

#include <span>
#include <string>
#include <string_view>

namespace clsoa::detail {

struct prelude_type {
  const schema* type = nullptr;
  bool adopted = false;
};

/// Also covers the records that the given blocks point to.
/// Throws clsoa::error if a type has no name, or two different types have one.
std::string prelude_source(std::span<const prelude_type> types);

std::string parameter_list_source(const schema& record, std::string_view name);

}  // namespace clsoa::detail
