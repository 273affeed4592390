#pragma once

#include "source/token.hpp"

#include <cstdint>
#include <string_view>

namespace clsoa::detail::source {

/// What a word does in a declaration.
enum class keyword : std::uint8_t {
  none,
  ignored,  ///< Such as `static`, `inline` and `read_only`, which change no layout.
  typedef_,
  kernel,
  integer_word,  ///< A part of a name such as `unsigned long int`.
  tag,           ///< `struct`, `union` or `enum`.
  attribute,
  alignas_,
  const_,
  volatile_,
  restrict_,
  private_,
  global,
  local,
  constant,
  generic,
};

keyword keyword_of(const token& word);

/// "packed" for "__packed__", which compilers take to mean the same.
std::string_view without_underscores(std::string_view word);

/// Whether code that holds this word may see what other work-items write.
bool is_synchronizing_word(std::string_view word);

}  // namespace clsoa::detail::source
