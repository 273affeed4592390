#pragma once

#include "source/function_body.hpp"
#include "source/type_reader.hpp"

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clsoa::detail::source {

/// Reads one function's body. Each call that reads an expression returns its index.
class body_reader {
 public:
  body_reader(const translation_unit& unit, type_table& table);
  body_reader(const body_reader&) = delete;
  body_reader& operator=(const body_reader&) = delete;
  /// Takes the function's own typedefs out of the table again.
  ~body_reader() { close_scope(0); }

  function_body read(const function& defined);

 private:
  /// What a name meant before a declaration in an open scope hid that meaning.
  struct hidden_name {
    std::string_view name;
    std::uint32_t variable = no_index;
    std::optional<qualified_type> type{};
  };

  // These are in statements.cpp.
  void read_block();
  void read_statement();
  void read_labels();
  void read_if();
  void read_for();
  std::uint32_t read_part_of_head(expression_kind kind, std::string_view end);
  void read_test();
  void read_simple_statement();
  void read_assembly();
  [[nodiscard]] bool starts_declaration() const;
  void read_declaration();
  std::uint32_t declare(const local_variable& declared);
  void hide(std::string_view name);
  void close_scope(std::size_t kept);
  [[nodiscard]] std::uint32_t variable_named(std::string_view name) const;
  void note_unread(token_range range, std::string_view declared = {});

  // These are in expressions.cpp.
  std::uint32_t read_expression();
  std::uint32_t read_assignment();
  std::uint32_t read_binary(int lowest_precedence);
  std::uint32_t read_unary();
  std::uint32_t read_size_of();
  std::uint32_t read_cast();
  std::uint32_t read_suffixes(std::uint32_t operand);
  std::uint32_t read_primary();
  std::uint32_t read_call();
  std::uint32_t read_block_value();
  std::uint32_t read_initializer();
  [[nodiscard]] bool starts_cast() const;
  qualified_type read_type_in_parentheses();
  /// The expression ends at the cursor.
  std::uint32_t add(expression_kind kind, std::size_t first, std::size_t sign,
                    std::vector<std::uint32_t> operands = {});
  std::uint32_t add_statement(expression_kind kind, std::uint32_t operand);
  std::uint32_t add_modification(std::uint32_t made);

  type_table& table_;
  token_cursor cursor_;
  type_reader types_;
  function_body body_;
  std::unordered_map<std::string_view, std::uint32_t> visible_;
  std::vector<hidden_name> hidden_;
  std::size_t labels_ = 0;  ///< How many have been read.
};

}  // namespace clsoa::detail::source
