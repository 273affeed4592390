#pragma once

// Figures and users' text, made fit for a terminal or for JSON.

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace clsoa::detail {

inline constexpr std::size_t terminal_width = 100;

std::string fixed(double value, int decimals);

/// "12 B", "470 MB", "1.25 GB".
std::string byte_size(double bytes);

/// "0.004", "1.25", "470", from a time in seconds.
std::string in_milliseconds(double seconds);

/// "1 launch", "2 launches".
std::string counted(std::size_t count, std::string_view one, std::string_view many);

/// Valid UTF-8 with no control characters but tab and line feed; others become U+FFFD.
std::string printable(std::string_view text);

/// At most `most` bytes of the text, with "..." for its end or for its start. Tabs become blanks.
std::string without_end(std::string_view text, std::size_t most);
std::string without_start(std::string_view text, std::size_t most);

/// Without the "clsoa: " that begins the library's errors.
std::string message_of(const std::exception& failure);

/// With its quotes.
std::string json_string(std::string_view text);

/// Indented columns. `alignment` has an 'l' or an 'r' for each. A row of one cell spans them all.
std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

/// Broken into lines of a terminal's width, with `lead` before the first and blanks before the
/// rest.
std::string paragraph(std::string_view lead, std::string_view text);

}  // namespace clsoa::detail
