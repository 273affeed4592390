#pragma once

// A user's expression as OpenCL C: pure functions.

#include "coherence/column_use.hpp"
#include "layout/device_layout.hpp"

#include <clsoa/detail/algorithm_core.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail::algorithm {

/// What the text is, and so which kernel of kernels/expression.cl runs it. A `filter` is a
/// condition whose kernel is that of kernels/copy_if_nvidia.cl.
struct expression_form {
  enum class kind : std::uint8_t { condition, filter, value, statements } is{};
  value_type result{};  ///< Of a value.
};

/// The source is kernels/work_group.cl with `definitions`, then `before`, the user's text and
/// `after`. The kernel's last parameters are the pitch, the first `direct_columns` of `uses`, the
/// `column_copies` of the other columns if there are any, and each named value.
struct expression_source {
  std::string definitions;
  std::string before;
  std::string after;
  column_uses uses;
  std::size_t direct_columns = 0;
  std::size_t loop_turns = 1;  ///< That each record takes, the text's own apart.
};

/// `record` is the layout's type, perhaps with the members that kernels declare for it.
/// Columns get at most `most_pointers` parameters, which must be at least one.
/// Throws clsoa::error if a value's name or the text's brackets are at fault.
expression_source generate_expression(const schema& record, const device_layout& layout,
                                      const expression& given, expression_form form,
                                      std::size_t most_pointers);

}  // namespace clsoa::detail::algorithm
