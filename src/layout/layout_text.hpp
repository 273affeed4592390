#pragma once

// The text form of a grouped layout. "pos mass | vel | packed(pos)" puts pos and mass in one column
// and vel in another, packs pos, and gives every other field a column of its own. "columns" gives
// one to each field.

#include "layout/grouped_layout.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// The shortest text that `parse_layout` reads as these options.
std::string options_text(const schema& type, const std::vector<field_option>& options);

/// Throws clsoa::error, naming the word at fault, unless `text` describes a layout of `type`.
std::vector<field_option> parse_options(const schema& type, std::string_view text);
const device_layout& parse_layout(const schema& type, std::string_view text);

/// `text`, which may also be "declared", in a copy that lives until the process ends. It throws as
/// `parse_layout` does, unless a kernel's declaration may supply the names or the vectors.
std::string_view kept_layout_text(const schema& type, std::string_view text);

}  // namespace clsoa::detail
