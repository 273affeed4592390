#pragma once

#include "layout_model.hpp"
#include "report.hpp"
#include "simulator.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace clsoa::profiler {

/// Adds up samples into a report.
class analysis {
 public:
  explicit analysis(memory_model hardware) : hardware_(hardware) {}

  void add(const sample& taken);
  [[nodiscard]] report result() const;

 private:
  struct pattern_share {
    double accesses = 0;
    warp_access example;
    std::vector<byte_span> example_use;
  };

  struct access_tally {
    access_report totals;
    std::map<pattern, pattern_share> patterns;
  };

  /// File, line, kind, column, parameter, field.
  using access_key =
      std::tuple<std::string, std::size_t, access_kind, std::size_t, std::string, std::string>;

  struct kernel_totals {
    kernel_report summary;
    std::map<access_key, access_tally> accesses;
  };

  kernel_totals& kernel_of(const sample& taken);
  static access_tally& tally_of(kernel_totals& kernel, const observation& seen,
                                const warp_access& access);
  void add_access(access_tally& tally, const observation& seen, const warp_access& access,
                  double weight) const;

  memory_model hardware_;
  std::set<std::string> devices_;
  std::vector<kernel_totals> kernels_;
  std::map<std::pair<std::string, std::string>, std::size_t>
      kernel_index_;  ///< By name and program.
  record_traffic traffic_;
};

}  // namespace clsoa::profiler
