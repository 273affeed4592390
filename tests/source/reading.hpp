#pragma once

#include "source/translation_unit.hpp"
#include "support/support.hpp"

#include <string>
#include <string_view>
#include <variant>

namespace source = clsoa::detail::source;
using clsoa::detail::concat;

/// A source as it is read for a driver that defines no macros.
class reading {
 public:
  explicit reading(std::string_view text, std::string_view options = "",
                   std::size_t address_bits = 64)
      : files_(text, options),
        result_(source::read_translation_unit(files_, driver_, address_bits)) {}

  /// Empty unless the whole source is unreadable.
  [[nodiscard]] std::string fault() const {
    const auto* const cause = std::get_if<source::diagnostic>(&result_);
    return cause != nullptr ? cause->text() : "";
  }

  const source::translation_unit* operator->() const {
    if (!fault().empty()) FAIL(fault());
    return &std::get<source::translation_unit>(result_);
  }

  [[nodiscard]] const source::data_type& type(std::string_view name) const {
    return *(*this)->types.typedefs.at(name).base;
  }

 private:
  source::file_snapshot files_;
  source::driver_macros driver_;
  std::variant<source::translation_unit, source::diagnostic> result_;
};

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}
