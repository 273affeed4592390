#pragma once

// A message is one row for each record. Rows do not depend on how either side lays out its columns.

#include "mpi/collective.hpp"
#include "schema/schema.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace clsoa::detail::mpi {

/// The fields that travel, without gaps. The widest scalars come first, which aligns them all.
struct row_format {
  struct part {
    const field* leaf = nullptr;
    std::size_t offset = 0;
  };

  /// No members means whole records. Rows `to_add` leave out the hidden bytes within a member.
  row_format(const schema& type, std::span<const byte_range> members, bool to_add = false,
             bool keeps_padding = false);

  std::vector<part> parts;
  bool has_padding = false;  ///< The padding of the host's records travels too.
  std::size_t used = 0;
  std::size_t size = 0;  ///< `used`, rounded up so that the next row is aligned too.
  /// "Light {float3 pos, float intensity}".
  std::string description;
};

/// The rows for each rank, or from each, lie one after another.
struct row_batches {
  std::byte* rows = nullptr;
  const rank_counts& counts;
};

/// Collective. The counts must agree between ranks.
void exchange_rows(const collective& call, const row_format& format, row_batches out,
                   row_batches in);

}  // namespace clsoa::detail::mpi
