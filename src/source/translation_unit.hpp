#pragma once

// The entry to this layer: from a program's files to its declarations.

#include "source/errors.hpp"
#include "source/preprocessor.hpp"
#include "source/type_table.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace clsoa::detail::source {

/// A definition or a prototype.
struct function {
  std::string_view name;
  const data_type* type = nullptr;  ///< Holds the parameters, and the result as its element.
  bool is_kernel = false;
  token_range head;  ///< From the first specifier up to the body.
  token_range body;  ///< With its braces. Empty for a prototype.
};

struct variable {
  std::string_view name;
  qualified_type type;
  token_range initializer;
};

struct skipped_declaration {
  token_range tokens;
  diagnostic cause;
};

/// A program's declarations, in order. Every token_range lies within `text.tokens`. Sizes and
/// offsets are what clang would choose; trust them once the driver has confirmed them.
struct translation_unit {
  preprocessed_source text;
  std::vector<std::uint32_t> partners;  ///< As `match_brackets` gives them.
  type_table types;
  std::vector<function> functions{};
  std::vector<variable> variables{};
  std::vector<skipped_declaration> skipped{};

  /// The kernel's definition, or null.
  [[nodiscard]] const function* find_kernel(std::string_view name) const;

  /// The fault of the first skipped declaration that mentions `name`, or null.
  [[nodiscard]] const diagnostic* fault_near(std::string_view name) const;
};

/// A declaration that cannot be read is skipped. The types that it would have declared are then
/// incomplete, so nothing that depends on it gets a layout. The result refers to `files`.
/// `address_bits` is 32 or 64.
std::variant<translation_unit, diagnostic> read_translation_unit(file_snapshot& files,
                                                                 driver_macros& driver,
                                                                 std::size_t address_bits = 64);

}  // namespace clsoa::detail::source
