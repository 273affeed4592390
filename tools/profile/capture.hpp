#pragma once

#include "observation.hpp"
#include "profile/capture_format.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// A capture file, mapped into memory.
class capture {
 public:
  /// Throws clsoa::error, naming the file and the fault, unless it is a sound capture of this
  /// version. It may lack its end. Checking the buffers' contents means reading them all.
  capture(std::string file, bool check_contents);

  std::string path;
  std::vector<std::span<std::byte>> contents;  ///< Writing to these leaves the file as it is.
  std::vector<captured_program> programs;
  std::vector<captured_launch> launches;
  std::vector<std::string> unseen;
  capture_end work;  ///< Without an end, each launch stands for itself.
  bool has_end = false;

 private:
  void read_entries(std::span<std::byte> rest, bool check_contents);
  void read_entry(entry_kind kind, std::span<std::byte> bytes);
  void check(const captured_launch& launch) const;

  std::shared_ptr<void> mapping_;
};

}  // namespace clsoa::profiler
