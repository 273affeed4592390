#pragma once

#include "translate/translating.hpp"

#include <cstddef>
#include <string>
#include <vector>

/// Runs a source's kernel `k` as it stands, and then translated for each layout, on the same data.
///
/// There are `records` work-items, in groups of `group_size`, and every buffer has that many
/// elements. Integers in buffers are below `records`, and so are floats, which are whole numbers.
/// An `int` parameter is given `records`.
struct comparison {
  static constexpr std::size_t records = 32;
  static constexpr std::size_t group_size = 8;

  std::string text;
  std::vector<std::string> layouts{"columns"};
  std::string options{};
  binding bound{};
  std::set<std::size_t> empty{};  ///< These parameters are given null buffers.
  /// Compilers may leave anything in padding and in the fourth of three lanes when they store a
  /// field, so those bytes can be compared only for a kernel that does nothing but copy records.
  bool compares_padding = false;

  /// Fails unless the untouched kernel changes some buffer, and every run leaves the same bytes.
  void check() const;
};

/// False on a driver where the library leaves such kernels as they are.
bool can_translate_struct_copies();
