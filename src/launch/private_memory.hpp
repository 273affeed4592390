#pragma once

#include "launch/signature.hpp"

#include <clsoa/detail/prelude.hpp>

#include <cstddef>
#include <map>
#include <span>
#include <string>

namespace clsoa::detail {

class source_scan;

/// The bytes that one work-item takes for its copies of records and blocks.
struct private_bytes {
  std::size_t usual = 0;     ///< If it loads and stores each kind of record once.
  std::size_t generous = 0;  ///< With room for many more copies.
};

/// Estimates private_bytes, since PoCL reports the same private memory for every kernel.
class private_memory {
 public:
  private_memory() = default;
  /// `types` lists records before the blocks that point to them.
  private_memory(std::span<const prelude_type> types, const source_scan& source);

  [[nodiscard]] private_bytes of(std::span<const argument_slot> slots) const;

 private:
  std::map<std::string, private_bytes> views_;
  std::map<std::string, private_bytes> blocks_;
};

}  // namespace clsoa::detail
