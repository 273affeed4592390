#pragma once

#include "profile/capture_format.hpp"
#include "profile/driver_calls.hpp"
#include "profile/output_file.hpp"

#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace clsoa::detail {

/// One entry of a capture, with its header.
std::string capture_entry(entry_kind kind, std::string_view bytes);

/// Writes a capture file, reading each saved launch's buffers from the device. One thread at a
/// time.
class capture_writer {
 public:
  /// What a saved launch stands for.
  struct launch_share {
    represented_work work;
    std::uint64_t nanoseconds = 0;
    bool is_written = false;
  };

  capture_writer(std::string path, const driver_calls& driver);

  /// The ordinal of an encoded `captured_program`, which is written if it is new.
  std::size_t program(const std::string& sources);
  void unseen(const std::string& kernel, std::string_view reason);

  /// Saves the launch as number `shares().size()`, with what `buffers` hold once `wait_list` has
  /// ended. Returns the reads that the kernel must wait for, which the caller releases.
  std::vector<cl_event> save(captured_launch launch, const launch_details& details,
                             std::span<const cl_mem> buffers, cl_command_queue queue,
                             std::span<const cl_event> wait_list);
  /// Its elements keep their addresses.
  std::deque<launch_share>& shares() { return shares_; }

  /// Writes the launches whose buffers have arrived.
  void write_arrived(bool may_release = true);
  /// `totals` gets the shares, and loses the time that saving took.
  void write_totals(run_totals totals);
  void write_end();

 private:
  struct buffer_copy {
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size;
    cl_event read;  ///< Null if the driver refused.
  };

  struct pending_launch {
    captured_launch entry;
    std::string details;
    launch_share* share;
    std::vector<buffer_copy> buffers;
  };

  [[nodiscard]] bool has_arrived(const pending_launch& launch) const;
  void await_briefly(const pending_launch& launch, cl_command_queue queue) const;
  void write(pending_launch& launch);
  std::size_t write_contents(const buffer_copy& buffer);

  const driver_calls& driver_;
  output_file file_;
  std::map<std::string, std::size_t> programs_;
  /// By size and checksum.
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> contents_;
  std::deque<pending_launch> pending_;
  std::deque<launch_share> shares_;
  std::set<std::string> unseen_;
  std::chrono::nanoseconds time_saving_{};
};

}  // namespace clsoa::detail
