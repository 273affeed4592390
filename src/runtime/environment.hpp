#pragma once

#include <cstdlib>
#include <string>

namespace clsoa::detail {

/// Empty if unset.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline bool environment_flag(const char* name) {
  const std::string value = environment(name);
  return !value.empty() && value != "0";
}

}  // namespace clsoa::detail
