#include "simulator.hpp"

#include "process.hpp"
#include "profile/serialization.hpp"
#include "profile/source_files.hpp"
#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <map>

namespace clsoa::profiler {
namespace {

namespace fs = std::filesystem;

fs::path plugin_path() { return own_part("oclgrind-plugin.so"); }

command under_oclgrind(const std::vector<std::string>& words, const options& chosen,
                       const scratch_folder& notices) {
  command result{
      {"oclgrind", "--plugins", plugin_path(), "--global-mem-size", "4294967295",
       "--constant-mem-size", "4294967295", "--local-mem-size", "1048576", "--max-wgsize", "8192"},
      {{plugin_variable::folder, notices.path()},
       {plugin_variable::warp, concat(chosen.hardware.warp)},
       {plugin_variable::groups, concat(chosen.groups)},
       {"CLSOA_DEVICE", ""}}};
  result.words.insert(result.words.end(), words.begin(), words.end());
  return result;
}

struct notice_file {
  std::vector<launch_notice> notices;
  bool is_cut_short = false;
};

notice_file read_notices(const std::string& path) {
  const std::string bytes = read_text(path).value_or("");
  std::vector<launch_notice> notices;
  try {
    for (std::string_view rest = bytes; !rest.empty();) decode(rest, notices.emplace_back());
  } catch (const std::runtime_error&) {
    notices.pop_back();
    return {std::move(notices), true};
  }
  return {std::move(notices), false};
}

/// Oclgrind knows a column only as a pointer with a generated name.
void name_parameters(const captured_launch& launch, const launch_details& details,
                     observation& seen) {
  for (std::size_t index = 0; index < std::min(launch.parameters.size(), seen.parameters.size());
       ++index) {
    const captured_parameter& saved = launch.parameters[index];
    observed_parameter& parameter = seen.parameters[index];
    if (!saved.name.empty()) parameter.name = saved.name;
    if (saved.kind != parameter_kind::column) continue;
    parameter.pointee = launch.records[saved.record];
    parameter.pointee.traits = details.records[saved.record].traits;
    parameter.column = saved.column;
  }
}

void replay_kernel(const capture& file, const std::vector<std::size_t>& launches,
                   const options& chosen, const sample_sink& sink) {
  const scratch_folder notices;
  const scratch_folder sources;
  std::vector<std::string> words{own_part("clsoa-replay"), fs::absolute(file.path), sources.path(),
                                 concat(chosen.hardware.warp)};
  for (const std::size_t index : launches) words.push_back(concat(index));
  command replaying = under_oclgrind(words, chosen, notices);
  replaying.variables.insert(replaying.variables.end(),
                             {{plugin_variable::replay, "1"}, {"OCLGRIND_LOG", "/dev/null"}});
  replaying.error_file = sources.path() / "errors";
  const std::optional<std::string> failure = run_part(replaying);

  std::vector<launch_notice> done;
  for (const std::string& path : notices.files()) done = read_notices(path).notices;
  for (std::size_t at = 0; at < launches.size(); ++at) {
    const captured_launch& launch = file.launches[launches[at]];
    // A translation keeps the line numbers of the source, which is what the user knows.
    const captured_translation& translation = file.details[launches[at]].translation;
    sample result{
        file.programs[translation.pointers.empty() ? launch.program : translation.program],
        launch.device,
        launch.ordinal,
        file.totals.work[launches[at]],
        static_cast<double>(file.totals.work_nanoseconds[launches[at]]) * 1e-9,
        {},
        {}};
    if (at < done.size()) {
      result.seen = std::move(done[at].watched.at(0));
      result.seen.local_is_assumed = launch.local == extent{};
      name_parameters(launch, file.details[launches[at]], result.seen);
    } else {
      result.seen.kernel = launch.kernel;
      result.failure = concat("the replay ", failure.value_or("did not reach the plugin"), '\n',
                              read_text(replaying.error_file).value_or("").substr(0, 2000));
    }
    sink(result);
  }
}

}  // namespace

std::optional<std::string> missing_oclgrind() {
  const std::string_view way_round =
      ". Or save the launches with --capture FILE, and --replay them on a machine that has it";
  if (!fs::exists(plugin_path())) {
    return concat("this clsoa-profile has no Oclgrind plugin (", plugin_path().string(),
                  "). Install Oclgrind with its headers and its LLVM's "
                  "(Debian and Ubuntu: apt install oclgrind liboclgrind-dev llvm-dev), and "
                  "build clsoa again",
                  way_round);
  }
  if (find_program("oclgrind")) return std::nullopt;
  return concat(
      "Oclgrind is missing: there is no oclgrind on the PATH (Debian and Ubuntu: apt "
      "install oclgrind)",
      way_round);
}

void replay(const capture& file, const options& chosen, const sample_sink& sink,
            std::optional<std::chrono::steady_clock::time_point> deadline) {
  std::map<std::pair<std::size_t, std::string>, std::size_t> known;
  std::vector<std::vector<std::size_t>> kernels;
  for (std::size_t index = 0; index < file.launches.size(); ++index) {
    const captured_launch& launch = file.launches[index];
    if (!chosen.wants(launch.kernel) || file.totals.work[index].launches == 0) continue;
    const auto [at, is_new] = known.try_emplace({launch.program, launch.kernel}, kernels.size());
    if (is_new) kernels.emplace_back();
    kernels[at->second].push_back(index);
  }
  const auto time_of = [&](const std::vector<std::size_t>& launches) {
    std::uint64_t sum = 0;
    for (const std::size_t index : launches) sum += file.totals.work_nanoseconds[index];
    return sum;
  };
  if (deadline) std::ranges::stable_sort(kernels, std::greater<>(), time_of);
  for (std::vector<std::size_t>& launches : kernels) {
    if (deadline && std::chrono::steady_clock::now() > *deadline) return;
    // A slow kernel's first replay gets the most time.
    std::ranges::stable_sort(launches, std::greater<>(),
                             [&](std::size_t index) { return file.totals.work[index].work_items; });
    replay_kernel(file, launches, chosen, sink);
  }
}

program_run simulate(const options& chosen, const sample_sink& sink) {
  const scratch_folder folder;
  program_run result{run(under_oclgrind(chosen.program, chosen, folder))};
  for (const std::string& path : folder.files()) {
    auto [notices, is_cut_short] = read_notices(path);
    result.is_cut_short = result.is_cut_short || is_cut_short;
    std::map<std::size_t, represented_work> work;
    for (const launch_notice& each : notices) {
      ++work[each.stand_in].launches;
      work[each.stand_in].work_items += each.work_items;
    }
    for (launch_notice& each : notices) {
      if (each.watched.empty() || !chosen.wants(each.watched[0].kernel)) continue;
      const captured_program program =
          gather_sources(each.watched[0].source, each.watched[0].options);
      sink({program,
            "Oclgrind",
            each.ordinal,
            work[each.stand_in],
            0,
            std::move(each.watched[0]),
            {}});
    }
  }
  return result;
}

}  // namespace clsoa::profiler
