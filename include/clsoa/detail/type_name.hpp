#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace clsoa::detail {

template <class T>
consteval std::string_view type_name() {
#if defined(_MSC_VER) && !defined(__clang__)
  std::string_view text = __FUNCSIG__;
  text.remove_prefix(text.find("type_name<") + std::string_view("type_name<").size());
  text.remove_suffix(std::string_view(">(void)").size());
  for (const std::string_view key : {"struct ", "class ", "union ", "enum "}) {
    if (text.starts_with(key)) text.remove_prefix(key.size());
  }
  return text;
#else
  const std::string_view text = __PRETTY_FUNCTION__;
  const std::size_t first = text.find("T = ") + 4;
  // g++ goes on to explain std::string_view; clang does not.
  const std::size_t last = text.rfind("; std::");
  return text.substr(first, (last == std::string_view::npos ? text.size() - 1 : last) - first);
#endif
}

}  // namespace clsoa::detail
