#pragma once

#include "translate/column_access.hpp"
#include "translate/pointer_trace.hpp"
#include "translate/token_edits.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail::translation {

struct rewritten_function {
  const source::function* defined = nullptr;
  token_edits edits;
  std::string_view name{};
  column_uses uses{};  ///< Those of its callees too.
};

/// The names of the variables that rewritten expressions declare for themselves.
struct temporary_names {
  explicit temporary_names(name_pool& names)
      : value(names.take("clsoa_value")),
        record(names.take("clsoa_record")),
        element(names.take("clsoa_element")),
        byte(names.take("clsoa_byte")) {}

  std::string_view value, record, element, byte;
};

/// What the functions of one translated kernel share.
struct rewriting_context {
  const program_index& program;
  column_access& columns;
  const traced_function& kernel;
  temporary_names temporaries;
  std::set<std::size_t> containers_tested_for_null{};
  std::map<const traced_function*, rewritten_function> functions{};
};

/// Edits a function's body, so that it has indices in place of pointers into containers, and
/// reaches objects in their columns. The function's callees must have been rewritten.
class body_rewriter {
 public:
  body_rewriter(const rewriting_context& context, const traced_function& traced,
                rewritten_function& result);

  /// Throws source::read_error for an access that the layout does not allow.
  void run();

 private:
  using expression = source::expression;

  // These are in body_rewriter.cpp.
  position rewrite(std::uint32_t index);
  position variable(const expression& at, const target& to) const;
  position moved(const expression& at);
  position binary(std::uint32_t index);
  position assignment(std::uint32_t index);
  position increment(std::uint32_t index);
  void rewrite_declaration(const source::local_declaration& statement);
  void rewrite_test(std::uint32_t operand);
  void discard(std::uint32_t operand);
  void rewrite_pointer(std::uint32_t operand, const target& to);
  index_text number(std::uint32_t operand, const target& to);
  void check_conversion(std::uint32_t operand, const target& to) const;
  [[nodiscard]] index_text integer(std::uint32_t operand) const;
  /// The position of an expression that has been edited to give a pointer's number.
  [[nodiscard]] position as_edited(std::uint32_t index) const;

  // These are in access_rewriter.cpp.
  void rewrite_access(std::uint32_t index);
  void rewrite_store(const expression& at);
  void rewrite_call(std::uint32_t index);
  void rewrite_vector_transfer(const expression& at);
  [[nodiscard]] std::string type_name(const reference& object, const expression& at) const;

  [[nodiscard]] std::string text(std::uint32_t index) const {
    return edits_.text(body_.expressions[index].tokens);
  }
  [[nodiscard]] std::optional<target> pointee(std::uint32_t index) const {
    return traced_.references[index].pointee();
  }
  [[nodiscard]] const source::token& sign(const expression& at) const {
    return context_.program.token(at.sign);
  }

  const rewriting_context& context_;
  const traced_function& traced_;
  const source::function_body& body_;
  token_edits& edits_;
  column_uses& uses_;
  /// For each expression that has a reference. An expression's text stays as it is until the one
  /// that holds it asks for its position, or for its value.
  std::vector<position> positions_;
};

}  // namespace clsoa::detail::translation
