#pragma once

#include "profile/capture_writer.hpp"
#include "profile/command_times.hpp"
#include "profile/kernel_note.hpp"
#include "profile/launch_sampler.hpp"

#include <chrono>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace clsoa::detail {

/// The arguments of clEnqueueNDRangeKernel.
struct launch_call {
  cl_command_queue queue;
  cl_kernel kernel;
  std::size_t dimensions;
  const std::size_t* offset;
  const std::size_t* global;
  const std::size_t* local;
  std::span<const cl_event> wait_list;
};

/// Follows a program's OpenCL calls, times its commands, and saves a sample of its launches. The
/// loader layer of clsoa-profile feeds it, or else clsoa's trace hook. One thread at a time.
class api_capture {
 public:
  /// What connects a command's `before` with its `after`.
  struct ticket {
    cl_command_queue queue = nullptr;
    command_times::tally* tally = nullptr;
    command_times::size_class* size_class = nullptr;
    std::uint64_t weight = 0;  ///< Zero if `after` needs no event.
    std::uint64_t bytes = 0;
    std::uint64_t work_items = 0;
    launch_sampler* sampler = nullptr;
    capture_writer::launch_share* share = nullptr;
    bool is_saved = false;
    std::vector<cl_event> reads{};  ///< The kernel must wait for these too.
  };

  api_capture(std::string path, const driver_calls& driver);

  /// `source` is empty if there is none. Its included files are read now.
  void program_built(cl_program program, const std::string& source, const std::string& options);
  void kernel_created(cl_kernel kernel);
  void kernel_cloned(cl_kernel copy, cl_kernel original) { kernels_[copy] = kernels_[original]; }
  /// `kind` is `value`, `buffer` or `image`, which stands for anything that cannot be saved.
  void argument_set(cl_kernel kernel, cl_uint index, parameter_kind kind, std::size_t size,
                    const void* value);
  void note(cl_kernel kernel, const kernel_note& note);
  void unseen(const std::string& kernel, std::string_view reason) { file_.unseen(kernel, reason); }

  ticket before_launch(const launch_call& call);
  ticket before_transfer(cl_command_queue queue, const std::string& name, std::size_t bytes);
  /// `done` may be null, and stays the caller's.
  void after(ticket& command, bool was_accepted, cl_event done);
  /// The program has waited for some commands, so their times can be had.
  void waited();
  void finish();

 private:
  struct program_entry {
    const std::string* sources = nullptr;  ///< Encoded.
    std::map<std::string, launch_sampler> kernels;
    const program_entry* origin = nullptr;  ///< If it is a translation.
    described_translation translated;
  };

  struct argument {
    bool is_set = false;
    parameter_kind kind{};
    std::size_t size = 0;
    std::string bytes;
    std::string name;
    std::string_view record;  ///< An encoded `described_record`, if the buffer is a column.
    std::size_t column = 0;

    [[nodiscard]] cl_mem buffer() const;
  };

  struct kernel_entry {
    std::string name;
    program_entry* program = nullptr;  ///< Null if it has no source.
    command_times::tally* tally = nullptr;
    std::vector<argument> arguments;
  };

  void sample(const launch_call& call, const kernel_entry& kernel, ticket& command);
  [[nodiscard]] std::uint64_t buffer_bytes(const kernel_entry& kernel) const;
  std::vector<cl_event> save(const launch_call& call, const kernel_entry& kernel,
                             std::uint64_t ordinal);
  [[nodiscard]] std::string device_of(cl_command_queue queue) const;
  void write_totals();
  void write_totals_if_due();

  driver_calls driver_;
  capture_writer file_;
  command_times times_{driver_};
  std::map<std::string, program_entry> programs_;  ///< By their sources.
  // A driver reuses the addresses of released objects, which replaces their entries here.
  std::unordered_map<cl_program, program_entry*> handles_;
  std::unordered_map<cl_kernel, kernel_entry> kernels_;
  std::set<cl_command_queue> queues_;
  std::set<std::string> devices_;
  std::vector<std::uint64_t> hashes_;  ///< Kept so that a launch does not allocate.
  std::chrono::steady_clock::time_point process_start_;
  std::chrono::steady_clock::time_point next_totals_;
  std::size_t totals_written_ = 0;
};

}  // namespace clsoa::detail
