#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace clsoa::detail {

/// Names of files are kept in UTF-8, but Windows takes a plain string to be in a code page.
inline std::filesystem::path path_named(std::string_view name) {
  return std::u8string(name.begin(), name.end());
}

/// In UTF-8 and with forward slashes, so that it can stand in an `#include` line.
inline std::string name_of_path(const std::filesystem::path& path) {
  const std::u8string name = path.generic_u8string();
  return {name.begin(), name.end()};
}

// These have no buffer, and child processes do not inherit the file. On failure they return -1 and
// set errno.
int create_file(const std::filesystem::path& path) noexcept;
std::ptrdiff_t write_some(int descriptor, std::string_view bytes) noexcept;
int close_file(int descriptor) noexcept;

}  // namespace clsoa::detail
