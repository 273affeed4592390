#pragma once

#include "layout/device_layout.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace clsoa::detail {

/// How a host's record stands for a struct that a kernel declares.
struct struct_match {
  const schema* host = nullptr;
  const schema* declared = nullptr;  ///< Null if the kernel's struct is not known.
  /// For each byte of the host's record, where it lies in the kernel's struct, if it does. It is
  /// empty if the two are matched by bytes.
  std::vector<std::optional<std::size_t>> offsets{};
  /// Its first column holds the kernel's structs. Any others hold what only the host has.
  const device_layout* layout = nullptr;

  [[nodiscard]] bool is_by_bytes() const noexcept { return offsets.empty(); }
};

/// The result lives until the process ends. Throws clsoa::error, showing both layouts, if the two
/// do not match, or could match in two ways and `record_traits::match` does not choose.
const struct_match& match_struct(const schema& host, const schema& declared);

/// The host's bytes as they are, for a struct that is not known.
const struct_match& match_bytes(const schema& host);

/// The line that a user adds to choose `rule`, after a line break.
std::string match_advice(const schema& host, std::string_view rule);

}  // namespace clsoa::detail
