#pragma once

#include "schema/schema.hpp"

#include <cstddef>
#include <vector>

namespace clsoa::detail {

/// Fills in the columns, and each field's place in them.
void assign_columns(schema& type);

/// Fields laid side by side, widest alignment first, so that no compiler has a reason to pad.
struct interleaving {
  struct entry {
    const field* leaf;
    std::size_t offset;
  };
  std::vector<entry> entries;
  std::size_t size = 0;
};

/// How a block's values travel, as one kernel parameter.
interleaving block_values(const schema& block);

}  // namespace clsoa::detail
