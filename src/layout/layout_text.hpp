#pragma once

// The text form of a grouped layout. "pos mass | vel | packed(pos)" puts pos and mass in one column
// and vel in another, packs pos, and gives every other field a column of its own. "columns" gives
// one to each field. A text that begins with "kernel:" is in the names of a kernel's struct.

#include "layout/grouped_layout.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// The profiler knows only a kernel's names for the fields, so its advice begins with this.
inline constexpr std::string_view kernel_names_prefix = "kernel:";

/// The shortest text that `parse_layout` reads as these options.
std::string options_text(const schema& type, const std::vector<field_option>& options);

/// Throws clsoa::error, naming the word at fault, unless `text` describes a layout of `type`.
std::vector<field_option> parse_options(const schema& type, std::string_view text);
const device_layout& parse_layout(const schema& type, std::string_view text);

/// Whether only a kernel's struct can check the names in `text`, because the text says so or the
/// host has members that clsoa cannot see.
bool needs_kernel_names(const schema& host, std::string_view text);

/// `text`, which may also be "declared", in a copy that lives until the process ends. It throws as
/// `parse_layout` does, unless a kernel's declaration may supply the names or the vectors. The
/// copy keeps `kernel_names_prefix` only if `type` lacks one of the names.
std::string_view kept_layout_text(const schema& type, std::string_view text);

}  // namespace clsoa::detail
