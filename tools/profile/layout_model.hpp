#pragma once

// Replays the sampled accesses to a record type as they would be under another layout.

#include "observation.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// A warp's access to one field, with no trace of a layout.
struct field_access {
  struct lane {
    std::uint64_t record;
    std::uint32_t element;
    std::uint16_t within;
    std::uint16_t size;
  };

  std::size_t container;  ///< Tells apart those of one launch.
  std::size_t field;
  access_kind kind;
  std::vector<lane> lanes;
};

struct group_traffic {
  double weight = 0;  ///< How many work-groups of the run it stands for.
  std::vector<field_access> accesses;
};

struct record_use {
  record_layout layout;
  std::set<std::string> kernels;
  std::vector<group_traffic> groups;  ///< Without broadcasts, which suit any layout.
};

/// Keyed by name, and then by layout.
using record_traffic = std::map<std::pair<std::string, std::string>, record_use>;

/// `weight` scales the launch's sample to the work that it stands for.
void add_traffic(record_traffic& traffic, const observation& seen, double weight,
                 std::size_t sector);

/// What `record_traits` says of one direct member.
struct member_choice {
  std::size_t group = 0;  ///< Zero: in no `together`.
  bool packed = false;
  friend bool operator==(const member_choice&, const member_choice&) = default;
};

using layout_choice = std::vector<member_choice>;

/// The layout that clsoa would give the record.
record_layout laid_out(const record_layout& record, const layout_choice& choice);

struct layout_cost {
  double memory_bytes = 0;  ///< Each sector that a work-group reads, and each that it writes, once.
  double cache_bytes = 0;   ///< Each sector of each request.

  /// A first-level cache is an order of magnitude faster than memory.
  [[nodiscard]] double time() const { return memory_bytes + cache_bytes / 16; }
};

layout_cost cost_under(const record_layout& layout, const std::vector<group_traffic>& groups,
                       std::size_t sector);

}  // namespace clsoa::profiler
