#pragma once

#include "profile/capture_format.hpp"
#include "profile/launch_sampler.hpp"
#include "profile/output_file.hpp"
#include "runtime/trace.hpp"

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// Saves a sample of the program's launches with their inputs, for clsoa-profile to replay.
/// One thread at a time.
class capture_writer {
 public:
  explicit capture_writer(std::string path);

  void built(cl_program program, const std::string& source, const std::string& options);
  /// Call before the kernel is enqueued.
  void launching(const traced_launch& launch);
  void unseen(std::string_view kernel);
  /// Writes what is complete, and the end.
  void finish();

 private:
  struct program_entry {
    std::optional<std::size_t> ordinal;  ///< Once it is written.
    std::map<std::string, launch_sampler, std::less<>> kernels;
  };
  using program_map = std::map<std::string, program_entry>;  ///< Keyed by its encoded sources.

  struct buffer_copy {
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size;
    event read;
  };

  struct pending_launch {
    captured_launch entry;
    std::vector<buffer_copy> buffers;
  };

  void take(const traced_launch& launch, std::size_t program, std::uint64_t ordinal);
  void write_arrived();
  std::size_t write_contents(const buffer_copy& buffer);
  void write_entry(entry_kind kind, std::string_view bytes, std::uint64_t sum);
  void write_entry(entry_kind kind, std::string_view bytes);

  output_file file_;
  program_map programs_;
  std::map<cl_program, program_map::iterator> handles_;
  std::size_t programs_written_ = 0;
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t>
      contents_;  ///< By size and checksum.
  std::deque<pending_launch> pending_;
  std::set<std::string> unseen_;
  capture_end work_;
};

}  // namespace clsoa::detail
