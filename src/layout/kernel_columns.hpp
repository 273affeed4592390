#pragma once

#include "layout/struct_match.hpp"

#include <string>
#include <string_view>

namespace clsoa::detail {

/// One set of buffers, as a translated kernel and as a container see it.
struct kernel_columns {
  /// Its fields are those that the kernel declares. It is null if there can be no such columns.
  const device_layout* for_kernel = nullptr;
  /// It begins with the same columns. Any others hold what only the host has.
  const device_layout* for_container = nullptr;
  /// Whether the host has a member where the kernel's struct has padding, other than a fourth lane.
  bool has_member_in_padding = false;
  std::string obstacle{};  ///< Why they are null.
};

/// The columns that `text` describes, in the kernel's names or in the host's. The result lives
/// until the process ends. Throws clsoa::error if the text names a field that neither has.
const kernel_columns& columns_for_kernel(const struct_match& match, std::string_view text);

}  // namespace clsoa::detail
