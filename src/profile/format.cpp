#include "profile/format.hpp"

#include "schema/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace clsoa::detail {
namespace {

/// The length of the UTF-8 sequence that begins `text`; zero if it is ill-formed or a control.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  const unsigned lead = byte(0);
  if (lead < 0x80) return (lead >= ' ' && lead != 0x7F) || lead == '\t' || lead == '\n' ? 1 : 0;
  if (lead < 0xC0 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  unsigned code = lead & (0x7FU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xC0) != 0x80) return 0;
    code = code << 6 | (byte(at) & 0x3F);
  }
  constexpr std::array<unsigned, 3> least{0xA0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xD800 && code < 0xE000;
  return code >= least[length - 2] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

/// The place at or just before `at` where a UTF-8 sequence begins.
std::size_t start_of_character(std::string_view text, std::size_t at) {
  for (int steps = 0; steps < 3 && at > 1 && (text[at] & 0xC0) == 0x80; ++steps) --at;
  return at;
}

std::string without_tabs(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace

std::string fixed(double value, int decimals) {
  // Unlike printf, this ignores the program's locale.
  std::array<char, 400> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::fixed, decimals)
                           .ptr};
}

std::string byte_size(double bytes) {
  constexpr std::array units{" B", " kB", " MB", " GB", " TB", " PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fixed(bytes, unit == 0 || bytes >= 99.95 ? 0 : bytes >= 9.995 ? 1 : 2) + units[unit];
}

std::string in_milliseconds(double seconds) {
  const double time = seconds * 1e3;
  return fixed(time, time >= 100 ? 0 : time >= 10 ? 1 : time >= 1 ? 2 : 3);
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return concat(count, ' ', count == 1 ? one : many);
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    result += length > 0 ? text.substr(0, length) : "\xEF\xBF\xBD";
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string without_end(std::string_view text, std::size_t most) {
  if (text.size() <= most) return without_tabs(std::string(text));
  return without_tabs(concat(text.substr(0, start_of_character(text, most - 3)), "..."));
}

std::string without_start(std::string_view text, std::size_t most) {
  if (text.size() <= most) return without_tabs(std::string(text));
  // Moving back to the start of a character may add three bytes.
  return without_tabs(concat("...", text.substr(start_of_character(text, text.size() + 6 - most))));
}

std::string message_of(const std::exception& failure) {
  const std::string_view message = failure.what();
  constexpr std::string_view start = "clsoa: ";
  return std::string(message.substr(message.starts_with(start) ? start.size() : 0));
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\t') result += '\\';
    result += c == '\n' ? 'n' : c == '\t' ? 't' : c;
  }
  return result + '"';
}

std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    if (row.size() == 1) continue;
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], row[at].size());
  }
  std::string result;
  for (const auto& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string gap(row.size() == 1 ? 0 : widths[at] - row[at].size(), ' ');
      result += alignment[at] == 'l' ? concat("  ", row[at], gap) : concat("  ", gap, row[at]);
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  }
  return result;
}

std::string paragraph(std::string_view lead, std::string_view text) {
  const std::size_t room = terminal_width - lead.size();
  std::string result(lead);
  for (;;) {
    std::size_t end = text.find('\n');
    if (std::min(end, text.size()) > room) {
      const std::size_t blank = text.rfind(' ', room);
      end = blank != std::string_view::npos ? blank : start_of_character(text, room);
    }
    result += concat(text.substr(0, end), '\n');
    if (end == std::string_view::npos) return result;
    text.remove_prefix(end + (text[end] == ' ' || text[end] == '\n' ? 1 : 0));
    if (text.empty()) return result;
    result.append(lead.size(), ' ');
  }
}

}  // namespace clsoa::detail
