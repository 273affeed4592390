#pragma once

// The two ways in which a host's record and a kernel's struct can be the same.

#include "schema/schema.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace clsoa::detail {

struct byte_comparison {
  /// The first thing that reflection sees and the kernel's struct contradicts; empty if none.
  std::string difference;
  /// True if the bytes could still be read as they are, since only names have changed places.
  bool differs_only_in_names = false;
};

byte_comparison compare_bytes(const schema& host, const schema& declared);

struct name_comparison {
  /// For each byte of the host's record, where it lies in the kernel's struct, if it does.
  std::vector<std::optional<std::size_t>> offsets;
  std::string conflict;     ///< A member that the two sides give different types; empty if none.
  std::string lone_member;  ///< A member that only one side has; empty if none.
};

name_comparison compare_names(const schema& host, const schema& declared);

}  // namespace clsoa::detail
