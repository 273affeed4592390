#pragma once

#include "algorithm/algorithm_context.hpp"
#include "algorithm/expression_source.hpp"

#include <cstddef>

namespace clsoa::detail::algorithm {

struct built_expression;

/// A user's expression, built for one container. It is built even if that is empty, so that a
/// mistake shows at once.
class bound_expression {
 public:
  /// Throws clsoa::error, quoting the user's text, if it does not compile.
  bound_expression(const algorithm_context& context, const container& records,
                   const expression& given, expression_form form);

  /// Uploads the columns that it names, and runs it. `arguments` are the kernel's own.
  void run(std::size_t groups, argument_pack arguments) const;

  [[nodiscard]] std::size_t group_size() const noexcept { return kernel_.group_size; }
  /// The layout that running it gives the container.
  [[nodiscard]] const device_layout& layout() const noexcept;
  /// The most records that one work-item may visit. Fine chunks always have few enough.
  [[nodiscard]] std::size_t most_per_item() const noexcept;

 private:
  const algorithm_context& context_;
  const container& records_;
  const expression& given_;
  group_kernel kernel_;
  const built_expression* built_ = nullptr;
};

/// Values for the library's own expressions: a read-only buffer, which may be null, and a `ulong`.
named_value buffer_value(std::string name, scalar element, cl_mem buffer);
named_value number_value(std::string name, cl_ulong number);

/// How many parameters the expression's values leave for its columns. It is at least one.
std::size_t most_column_parameters(const capabilities& caps, const expression& given);

/// Throws clsoa::error, naming `what`, if the type is double and the device has none.
void require_supported(const runtime& owner, value_type type, std::string_view what);

}  // namespace clsoa::detail::algorithm
