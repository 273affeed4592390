#pragma once

#include "source/struct_layout.hpp"
#include "source/token_cursor.hpp"
#include "source/type_table.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace clsoa::detail::source {

/// What the declarators of one declaration share: `static const struct Body`.
struct specifiers {
  qualified_type type;
  layout_attributes attributes;
  bool is_typedef = false;
  bool is_kernel = false;
  data_type* untagged = nullptr;  ///< The struct, union or enum, if it is defined without a tag.
};

/// Within a function, an array may have a size that is not understood, which makes its type opaque,
/// and a tag may be defined anew.
enum class declared_in : bool { file, function };

/// Reads the parts of declarations, and enters the tags and enumerators that it meets into the
/// table. Each call reads from the cursor, and throws read_error for what it does not understand.
class type_reader {
 public:
  /// `partners` pairs the brackets among the cursor's tokens.
  type_reader(token_cursor& cursor, std::span<const std::uint32_t> partners,
              std::span<const pragma> pragmas, type_table& table,
              declared_in scope = declared_in::file)
      : cursor_(cursor), partners_(partners), packing_(pragmas), table_(table), scope_(scope) {}

  /// A name that is not declared is taken for an opaque type.
  specifiers read_specifiers();
  declarator read_declarator(const specifiers& shared);
  /// Reads a type as it stands in a cast.
  qualified_type read_type_name();
  integer read_constant();

  [[nodiscard]] bool starts_type(const token& first) const;

  /// Passes over one token, or over a pair of brackets and what lies between them.
  void skip();
  /// Passes over a lone semicolon or a static assertion, if one is next.
  bool skip_empty_declaration();

 private:
  /// One step from a type to a pointer to it, an array of it or a function that returns it.
  struct derivation {
    type_kind kind{};
    type_qualifiers qualifiers{};
    std::uint64_t count = 0;
    std::vector<parameter> parameters{};
  };
  class expression_reader;

  // These are in type_reader.cpp.
  qualified_type named_type(std::string_view name);
  qualified_type integer_type(std::span<const std::string_view> words);
  void read_qualifiers(type_qualifiers& qualifiers, layout_attributes& attributes);
  void read_attributes(layout_attributes& attributes);
  void read_attribute(layout_attributes& attributes);
  void read_alignment(layout_attributes& attributes);

  // These are in declarators.cpp.
  std::vector<derivation> read_derivations(declarator& declared);
  derivation read_array_suffix();
  std::uint64_t read_local_extent(std::size_t bracket);
  derivation read_parameters();
  qualified_type derive(const qualified_type& from, derivation step);

  // These are in tagged_types.cpp.
  void read_tagged_type(specifiers& found);
  std::vector<declarator> read_members();
  std::vector<integer> read_enumerators();

  token_cursor& cursor_;
  std::span<const std::uint32_t> partners_;
  packing_pragmas packing_;
  type_table& table_;
  declared_in scope_;
};

}  // namespace clsoa::detail::source
