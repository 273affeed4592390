#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace clsoa::detail {

/// A name is in UTF-8. On Windows, one that is not is taken to be in the system's code page.
std::filesystem::path path_named(std::string_view name);

/// In UTF-8 and with forward slashes, so that it can stand in an `#include` line.
std::string name_of_path(const std::filesystem::path& path);

// These have no buffer, and child processes do not inherit the file. On failure they return -1 and
// set errno.
int create_file(const std::filesystem::path& path) noexcept;
/// It neither creates the file nor waits for the reader of a pipe.
int open_to_append(const std::filesystem::path& path) noexcept;
std::ptrdiff_t write_some(int descriptor, std::string_view bytes) noexcept;
int close_file(int descriptor) noexcept;

/// What tells one file from another, whatever its name and descriptor.
struct file_identity {
  std::uint64_t device = 0;
  std::uint64_t number = 0;

  bool operator==(const file_identity&) const = default;
};

/// All zero if the descriptor is closed, or the system cannot tell.
file_identity identify_file(int descriptor) noexcept;

}  // namespace clsoa::detail
