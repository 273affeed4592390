#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// The hardware whose counts are wanted.
struct memory_model {
  std::size_t warp = 32;
  std::size_t sector = 32;
};

struct options {
  memory_model hardware;
  std::size_t groups = 64;
  std::optional<double> fail_under;  ///< A percentage.
  std::vector<std::string> kernels;  ///< None means all.
  std::string json;
  std::string html;
  std::string capture;
  std::vector<std::string> replay;
  bool tune = false;
  bool simulate = false;
  bool help = false;
  std::vector<std::string> program;  ///< With its arguments.

  [[nodiscard]] bool wants(const std::string& kernel) const;
};

extern const char* const usage;

/// Throws clsoa::error if they make no sense, or name a file that could not be written.
options parse_options(std::span<const std::string> words);

}  // namespace clsoa::profiler
