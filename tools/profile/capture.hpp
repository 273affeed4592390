#pragma once

#include "observation.hpp"
#include "profile/capture_format.hpp"

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// A capture file, mapped into memory.
class capture {
 public:
  /// Throws clsoa::error, naming the file and the fault, unless it is a sound capture of a known
  /// version. It may lack its end. Checking the buffers' contents means reading them all.
  capture(std::string file, bool check_contents);

  std::string path;
  std::uint32_t version = 0;
  std::vector<std::span<std::byte>> contents;  ///< Writing to these leaves the file as it is.
  std::vector<captured_program> programs;
  std::vector<captured_launch> launches;
  std::vector<launch_details> details;        ///< One for each launch.
  std::map<std::string, std::string> unseen;  ///< Kernels, each with the reason.
  /// The latest. It has `work` and its time for every launch; one that came later stands for
  /// itself.
  run_totals totals;
  bool has_end = false;
  std::size_t sound_size = 0;  ///< Up to the end of its last whole entry.

 private:
  void read_entries(std::span<std::byte> rest, bool check_contents);
  void read_entry(entry_kind kind, std::span<std::byte> bytes);
  void check(const captured_launch& launch, const launch_details& more) const;

  launch_details next_details_;
  std::shared_ptr<void> mapping_;
};

}  // namespace clsoa::profiler
