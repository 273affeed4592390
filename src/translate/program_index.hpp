#pragma once

#include "source/function_body.hpp"
#include "translate/index_ranges.hpp"
#include "translate/record_part.hpp"

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clsoa::detail::translation {

/// Finds a program's functions by name, and reads each body when it is first asked for.
class program_index {
 public:
  explicit program_index(const source::translation_unit& unit);

  [[nodiscard]] const source::translation_unit& unit() const noexcept { return unit_; }
  [[nodiscard]] const source::token& token(std::size_t at) const { return unit_.text.tokens[at]; }

  /// An overloaded name has several definitions.
  [[nodiscard]] std::span<const source::function* const> definitions(std::string_view name) const;
  /// Throws source::read_error if the body is not understood.
  const source::function_body& body_of(const source::function& defined);
  const std::vector<std::optional<index_range>>& ranges_in(const source::function_body& body);
  const record_part& record_of(const source::data_type& type);

 private:
  const source::translation_unit& unit_;
  source::type_table types_;
  std::unordered_map<std::string_view, std::vector<const source::function*>> definitions_;
  std::map<const source::function*, source::function_body> bodies_;
  std::map<const source::function_body*, std::vector<std::optional<index_range>>> ranges_;
  std::map<const schema*, record_part> records_;
};

/// The struct or union that a parameter points to in global or constant memory, or null.
const source::data_type* record_type_of(const source::parameter& declared);

}  // namespace clsoa::detail::translation
