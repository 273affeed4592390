#pragma once

// What the plugin tells the tool: a file for each process, of encoded `launch_notice`s. The two are
// built together, so this has no version.

#include "profile/capture_format.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace clsoa::profiler {

using namespace detail;

/// The variables through which the tool sets up the plugin.
namespace plugin_variable {
inline constexpr const char* folder = "CLSOA_PLUGIN_FOLDER";
inline constexpr const char* warp = "CLSOA_PLUGIN_WARP";
inline constexpr const char* groups = "CLSOA_PLUGIN_GROUPS";
/// Set if no result is needed, so that groups outside the sample need not run.
inline constexpr const char* replay = "CLSOA_PLUGIN_REPLAY";
}  // namespace plugin_variable

enum class access_kind : std::uint8_t { load, store, atomic };

/// An instruction that touches global memory.
struct access_site {
  std::string file;  ///< Empty for the program's own text.
  std::string folder;
  std::size_t line = 0;
  std::size_t column = 0;
  access_kind kind{};
  std::size_t alignment = 1;  ///< As far as the compiler knows.

  static auto members(auto& self) {
    return std::tie(self.file, self.folder, self.line, self.column, self.kind, self.alignment);
  }
};

struct lane_address {
  std::uint32_t lane = 0;
  std::uint64_t offset = 0;  ///< From where the parameter points.

  static auto members(auto& self) { return std::tie(self.lane, self.offset); }
};

/// The lanes of one warp that execute an instruction together.
struct warp_access {
  std::uint32_t site = 0;
  std::uint32_t parameter = 0;
  std::uint32_t group = 0;  ///< Counts the sampled ones.
  std::uint32_t size = 0;   ///< Of each lane's access.
  std::vector<lane_address> lanes;

  static auto members(auto& self) {
    return std::tie(self.site, self.parameter, self.group, self.size, self.lanes);
  }
};

struct observed_parameter {
  std::string name;
  std::uint64_t size = 0;  ///< Of the buffer.
  record_layout pointee;   ///< It has no columns if that is unknown.
  std::size_t column = 0;
  bool is_constant = false;  ///< It points to constant memory, whose accesses are not recorded.

  static auto members(auto& self) {
    return std::tie(self.name, self.size, self.pointee, self.column, self.is_constant);
  }
};

/// One launch, of which some work-groups were watched.
struct observation {
  std::string kernel;
  std::string source;
  std::string options;
  std::size_t dimensions = 1;
  extent global{};
  extent local{};
  bool local_is_assumed = false;

  std::uint64_t sampled_groups = 0;
  std::uint64_t sampled_items = 0;
  bool cut_short = false;
  bool reached_end = false;  ///< Nothing suggests that the sample missed the later lines.
  std::string first_error;

  std::vector<observed_parameter> parameters;
  std::vector<access_site> sites;
  std::vector<warp_access> accesses;

  static auto members(auto& self) {
    return std::tie(self.kernel, self.source, self.options, self.dimensions, self.global,
                    self.local, self.local_is_assumed, self.sampled_groups, self.sampled_items,
                    self.cut_short, self.reached_end, self.first_error, self.parameters, self.sites,
                    self.accesses);
  }
};

/// One for every launch.
struct launch_notice {
  std::uint64_t ordinal = 0;  ///< Among the kernel's launches, from one.
  std::uint64_t work_items = 0;
  std::size_t stand_in = 0;          ///< The observation that represents it, counted in this file.
  std::vector<observation> watched;  ///< None or one.

  static auto members(auto& self) {
    return std::tie(self.ordinal, self.work_items, self.stand_in, self.watched);
  }
};

}  // namespace clsoa::profiler
