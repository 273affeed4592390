#pragma once

#include "schema/schema.hpp"

#include <cstddef>
#include <vector>

namespace clsoa::detail::translation {

/// A record, or one of its members at any depth. A union has no members here.
struct record_part {
  const node* shape = nullptr;
  std::size_t host_offset = 0;  ///< Of its first element, from the start of the record.
  /// Its own array's elements, times those of every array that encloses it.
  std::size_t elements = 1;
  const field* leaf = nullptr;  ///< Null for a struct.
  /// The fields within it, and then its padding.
  std::vector<const field*> contents{};
  std::vector<record_part> members{};
  /// For a scalar: the scalar of its type that begins where it ends, if no array parts the two.
  const record_part* next_scalar = nullptr;

  /// The member that holds the byte at `offset` from this part's start, or null.
  [[nodiscard]] const record_part* member_at(std::size_t offset) const;
  /// Follows `next_scalar`. Null if the scalars end sooner.
  [[nodiscard]] const record_part* scalar_after(std::size_t steps) const;
};

record_part parts_of(const schema& record);

}  // namespace clsoa::detail::translation
