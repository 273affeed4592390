#pragma once

#include "source/integer.hpp"
#include "source/types.hpp"

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace clsoa::detail::source {

/// Owns a program's types, and knows the names that are declared outside its functions.
class type_table {
 public:
  /// Starts with the types and the integer constants that OpenCL C has built in.
  explicit type_table(std::size_t address_bits);

  std::unordered_map<std::string_view, qualified_type> typedefs;
  std::unordered_map<std::string_view, data_type*> tags;
  /// Enumerators, and constant variables whose values are known.
  std::unordered_map<std::string_view, integer> constants;

  data_type& add(data_type type) { return types_.emplace_back(std::move(type)); }
  std::string_view keep(std::string text) { return texts_.keep(std::move(text)); }

  // These throw a read_error, placed at `where`, for a type that cannot exist or passes a limit.
  qualified_type pointer_to(const qualified_type& target, const token& where);
  qualified_type array_of(const qualified_type& element, std::uint64_t count, const token& where);

  [[nodiscard]] std::size_t type_count() const noexcept { return types_.size(); }
  [[nodiscard]] scalar size_type() const noexcept { return size_type_; }

 private:
  void add_builtin(std::string_view name, value_type value);

  scalar size_type_;
  std::deque<data_type> types_;
  text_store texts_;
};

/// A complete scalar or vector type.
data_type value_type_named(std::string_view name, value_type value);

/// Throws a read_error unless the type's size is known.
void require_complete(const qualified_type& type, const token& where);

}  // namespace clsoa::detail::source
