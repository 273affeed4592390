#pragma once

#include "coalescing.hpp"
#include "options.hpp"
#include "source_lines.hpp"
#include "tuning.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace clsoa::profiler {

/// One place in the source, for one parameter and field.
struct access_report {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::string source;
  std::string parameter;
  std::string field;
  access_kind kind{};

  std::uint64_t sampled_requests = 0;
  /// These are scaled from the samples to the whole run.
  double requests = 0;
  double lanes = 0;
  double sectors = 0;
  double bytes_used = 0;
  double bytes_moved = 0;

  pattern usual;
  warp_access example;  ///< Of the usual pattern.
  std::vector<byte_span> example_use;

  [[nodiscard]] double sectors_per_request() const { return sectors / requests; }
  [[nodiscard]] double efficiency() const { return bytes_used / bytes_moved; }
  /// No layout could make a broadcast cheaper, whatever share of its sector it uses.
  [[nodiscard]] bool is_broadcast() const { return usual.kind == pattern_kind::broadcast; }
  [[nodiscard]] bool is_under(double share) const {
    return !is_broadcast() && efficiency() < share - 1e-9;
  }
};

struct sampled_launch {
  std::uint64_t ordinal = 0;
  std::size_t dimensions = 1;
  extent global{};
  extent local{};
  bool local_is_assumed = false;
  std::uint64_t groups = 0;
};

struct kernel_report {
  std::string name;
  std::shared_ptr<const source_lines> sources;
  std::uint64_t launches = 0;
  double seconds = 0;  ///< On the device; zero if it was not timed.
  std::vector<sampled_launch> samples;
  bool is_complete = true;  ///< No chosen launch was cut off short of lines unseen.
  bool is_cut_off = false;  ///< Some work-group was simulated only in part.
  std::set<std::string> notes;
  std::vector<access_report> accesses;  ///< In the order of the source.

  /// This and the next leave out broadcasts.
  [[nodiscard]] double total(double access_report::*figure) const;
  /// Nothing if the kernel has no access, or was not seen to its end.
  [[nodiscard]] std::optional<double> efficiency() const;
};

/// What to do about one record type.
struct advice {
  std::string record;
  std::set<std::string> kernels;
  std::vector<std::string> actions;  ///< Of "split", "together", "pack" and "unpack"; or "leave".
  std::string summary;
  std::string detail;
  std::string layout;  ///< In the words of `set_layout`; empty if it is to be left alone.
  std::string traits;  ///< For macro kernels, the `record_traits` that give this layout.
  std::vector<std::string> ranked;  ///< The best layouts that the model found, advised or not.
  double bytes_now = 0;
  double bytes_saved = 0;
};

/// Where the run's time went. The times of several processes are added.
struct run_times {
  double seconds = 0;                   ///< Zero if the run was not timed.
  std::vector<command_total> commands;  ///< Longest first.

  void add(const run_totals& process);
  [[nodiscard]] double kernel_seconds() const;
};

inline double seconds_of(const command_total& total) {
  return static_cast<double>(total.nanoseconds) * 1e-9;
}

struct report {
  memory_model hardware;
  std::set<std::string> devices;
  std::vector<std::string> notes;
  run_times times;
  bool has_accesses = true;  ///< False if there was no Oclgrind to analyse them.
  std::vector<kernel_report> kernels;
  std::vector<advice> advised;  ///< Most bytes saved first.

  bool is_tuned = false;
  bool has_tuning_failed = false;
  std::vector<record_tuning> tuning;  ///< The record whose kernels ran longest first.
  std::vector<std::string> tuning_notes;
};

/// One source line of one kernel, with the bytes that its accesses move for nothing.
struct costly_line {
  const kernel_report* kernel;
  const access_report* worst;
  double bytes_wasted;
};

/// The few that waste most, worst first.
std::vector<costly_line> costliest_lines(const report& all);

// Phrases that the formats share.

/// "12.5%".
std::string percent(double share);
/// "lights.intensity".
std::string target_of(const access_report& access);
/// "strided by 12".
std::string pattern_of(const access_report& access);
/// "uses 12.5% of the 403 MB that it asks for"; empty if there is nothing to say.
std::string headline_of(const kernel_report& kernel);
/// "352 MB moved for nothing in dim; lights.intensity is strided by 12."
std::string cost_of(const costly_line& line);
/// The lines that put a layout into effect: the traits if there are any, or else a call.
std::string code_for(const std::string& layout, const std::string& traits);
using table_rows = std::vector<std::vector<std::string>>;
/// A heading and a row for each kernel, or for each kind of transfer; empty if there are none.
table_rows kernel_times(const run_times& times);
table_rows transfer_times(const run_times& times);
/// "Kernels took 12.0 ms, 5% of a run of 240 ms."
std::string time_summary(const run_times& times);
/// What ran where, and the hardware that the counts are for.
std::string setting_of(const report& all);
/// Which launches and work-groups were sampled.
std::string sampling_of(const kernel_report& kernel);

std::string as_text(const report& all);
std::string as_json(const report& all);
std::string as_html(const report& all);

}  // namespace clsoa::profiler
