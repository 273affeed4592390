#pragma once

#include "profile/capture_format.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

/// Without their line breaks, or a byte-order mark.
std::vector<std::string_view> lines_of(std::string_view text);

/// What follows `#name` on this line, without blanks before it.
std::optional<std::string_view> directive(std::string_view line, std::string_view name);

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> read_text(const std::string& path);

/// The source with every file that it might include, as they are now.
captured_program gather_sources(const std::string& text, const std::string& options);

}  // namespace clsoa::detail
