#pragma once

#include "codegen/source_reader.hpp"
#include "observation.hpp"
#include "runtime/status.hpp"

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>

namespace clsoa::profiler {

/// A program's text and options, as they are given to the driver.
struct program_text {
  std::string source;
  std::string options;
  friend auto operator<=>(const program_text&, const program_text&) = default;
};

/// The device on which launches are timed. Every failure of its driver throws clsoa::error.
class replay_device {
 public:
  /// It is the device that CLSOA_DEVICE names, or else the captured one, or else the best.
  replay_device(const std::string& captured_name, std::string folder);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }

  /// Its included files are written out once.
  const program_text& text_of(const captured_program& program, const std::string& captured_device);
  /// The declarations, as this device's compiler sees them.
  const source::translation_unit& declarations(const program_text& text);
  /// Each text is built once.
  handle<cl_kernel> kernel(const program_text& text, const std::string& name);

  [[nodiscard]] handle<cl_mem> buffer(std::span<const std::byte> contents) const;
  void read(cl_mem from, std::span<std::byte> to) const;
  handle<cl_event> copy(cl_mem from, cl_mem to, std::size_t size) const;
  /// Runs one command on an idle device, and times it.
  double seconds_of(const std::function<handle<cl_event>()>& enqueue) const;
  /// What a kernel that does nothing takes.
  double empty_launch_seconds();

 private:
  handle<cl_event> launch_one_item(cl_kernel kernel) const;
  std::vector<std::uint64_t> run_probe(const program_text& text, const std::string& name,
                                       std::size_t count);

  std::string folder_;
  std::string name_;
  cl_device_id device_;
  handle<cl_context> context_;
  handle<cl_command_queue> queue_;
  bool has_clock_ = true;
  std::optional<double> empty_launch_seconds_;
  std::map<std::string, program_text> texts_;  ///< By the encoded program.
  std::map<program_text, std::unique_ptr<source_reader>> readers_;
  std::map<program_text, handle<cl_program>> programs_;
};

}  // namespace clsoa::profiler
