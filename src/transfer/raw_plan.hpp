#pragma once

#include "runtime/pinning.hpp"
#include "transfer/transfer.hpp"

#include <cstddef>
#include <memory>
#include <vector>

namespace clsoa::detail {

/// One read or write. A window's records are split after its last piece, or joined before its
/// first.
struct piece {
  std::byte* host;
  std::size_t offset;  ///< In the buffer that it is written to or read from.
  std::size_t size;
  record_range window;
  bool opens_window;
  bool closes_window;
};

/// How one run of records crosses the link as it is.
struct raw_plan {
  raw_plan(const transfer& job, const runtime& owner);

  std::size_t bytes;
  std::shared_ptr<pin> pinned;  ///< Null if the pieces must pass through slots.
  cl_mem column;                ///< Null if they must pass through windows.
  std::vector<piece> pieces;
};

}  // namespace clsoa::detail
