#pragma once

#include <string>
#include <string_view>
#include <type_traits>

namespace clsoa::detail {

/// Joins strings and numbers; g++ 12 has no std::format.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string result;
  const auto append = [&result]<class Part>(const Part& part) {
    if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
      result += std::to_string(part);
    } else {
      result += part;
    }
  };
  (append(parts), ...);
  return result;
}

template <class Strings>
std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  std::string_view before;
  for (const auto& part : parts) {
    result += before;
    result += part;
    before = separator;
  }
  return result;
}

inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Without the white space at either end.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  return text.empty() ? text : text.substr(text.find_first_not_of(blanks));
}

inline std::string in_quotes(std::string_view text) { return concat('"', text, '"'); }

}  // namespace clsoa::detail
