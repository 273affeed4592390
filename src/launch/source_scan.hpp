#pragma once

#include "source/token.hpp"

#include <set>
#include <span>
#include <string>
#include <string_view>

namespace clsoa::detail {

/// The words of a source, of the files that it may include and of its -D options. It serves before
/// the driver's macros are known, so a word counts even under a condition that is false.
class source_scan {
 public:
  source_scan(std::string_view text, std::string_view options);

  [[nodiscard]] bool mentions(std::string_view word) const { return words_.contains(word); }

  /// False if the compiler may see other words, from a file that was not found or through `##`.
  [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }

  /// False only if it is certain that there is no barrier, fence, atomic or `volatile`.
  [[nodiscard]] bool may_synchronize() const;

  /// Whether a pragma turns off the error for a pointer that loses its `const`.
  [[nodiscard]] bool silences_const_error() const noexcept { return silences_const_error_; }

  /// False only if it is certain that nothing is cast to a pointer.
  [[nodiscard]] bool may_cast_pointers() const;

 private:
  void add(std::span<const source::token> tokens);

  std::set<std::string, std::less<>> words_;
  bool is_complete_ = true;
  bool silences_const_error_ = false;
  bool has_pointer_type_ = false;
};

}  // namespace clsoa::detail
