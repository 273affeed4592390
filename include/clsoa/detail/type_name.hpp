#pragma once

#include <cstddef>
#include <string_view>

namespace clsoa::detail {

template <class T>
consteval std::string_view type_name() {
  const std::string_view text = __PRETTY_FUNCTION__;
  const std::size_t first = text.find("T = ") + 4;
  // g++ goes on to explain std::string_view; clang does not.
  const std::size_t last = text.rfind("; std::");
  return text.substr(first, (last == std::string_view::npos ? text.size() - 1 : last) - first);
}

}  // namespace clsoa::detail
