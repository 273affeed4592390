#include "analysis.hpp"
#include "capture_report.hpp"
#include "capturing.hpp"
#include "options.hpp"
#include "process.hpp"
#include "profile/format.hpp"
#include "profile/optional_output.hpp"
#include "profile/output_file.hpp"
#include "simulator.hpp"

#include <algorithm>
#include <cstdio>

namespace clsoa::profiler {
namespace {

namespace fs = std::filesystem;

enum exit_status : int { success, under_threshold, cannot_profile, program_failed };

constexpr std::string_view cut_short_message =
    "the capture is cut short; the program must exit normally, and the disk must have room for its "
    "buffers";

void say(const std::string& message) {
  (void)std::fprintf(stderr, "clsoa-profile: %s\n", printable(message).c_str());
}

capture whole_capture(const std::string& path) {
  capture file(path, true);
  if (file.has_end) return file;
  throw error(concat(in_quotes(path),
                     " is damaged: it is cut short, by a failed copy or because its program did "
                     "not exit normally"));
}

std::string no_launches(const options& chosen) {
  if (!chosen.kernels.empty())
    return concat("no kernel named ", join(chosen.kernels, " or "), " was launched");
  const std::string doubt =
      chosen.simulate || !chosen.replay.empty() ? "" : doubt_about_capturing();
  return concat("no kernel was launched", doubt.empty() ? "" : "; ", doubt);
}

exit_status save_capture(const options& chosen) {
  // A capture is moved into place once it is known to be whole, so an earlier one survives a
  // failure.
  const scratch_folder drafts(fs::absolute(chosen.capture).parent_path());
  const auto [ending, files] = run_captured(chosen.program, drafts);
  if (ending.failure) {
    say("the program " + *ending.failure + ", so nothing was saved");
    return program_failed;
  }
  if (files.empty()) throw error(no_launches(chosen));
  const bool needs_ids = files.size() > 1 && chosen.capture.find("%p") == std::string::npos;
  for (const capture& file : files) {
    if (!file.has_end && !ending.was_stopped)
      throw error(concat(cut_short_message, ", so it was not saved"));
    const std::string destination =
        with_process_id(chosen.capture + (needs_ids ? ".%p" : ""), fs::path(file.path).stem());
    keep_capture(file, destination);
    say(concat("saved ", counted(file.launches.size(), "launch", "launches"), " in ", destination,
               " (", byte_size(static_cast<double>(fs::file_size(destination))), ')'));
  }
  return success;
}

/// A report, and how the run behind it went.
struct findings {
  report all;
  program_run run;
};

findings simulated(const options& chosen) {
  say("running the whole program in Oclgrind, which is slow: give it a small input");
  analysis totals(chosen.hardware);
  program_run run = simulate(chosen, [&](const sample& each) { totals.add(each); });
  return {totals.result(), std::move(run)};
}

findings captured(const options& chosen, bool has_oclgrind) {
  if (chosen.program.empty()) {
    std::vector<capture> files;
    files.reserve(chosen.replay.size());
    for (const std::string& path : chosen.replay) files.push_back(whole_capture(path));
    return {report_on(files, chosen, has_oclgrind), {}};
  }
  const scratch_folder folder;
  const auto [ending, files] = run_captured(chosen.program, folder);
  return {report_on(files, chosen, has_oclgrind),
          {ending, !std::ranges::all_of(files, &capture::has_end)}};
}

void note_ending(report& all, const program_run& run) {
  if (run.ending.was_stopped) {
    all.notes.emplace_back("The program was stopped; this is what had run by then.");
  } else if (run.is_cut_short) {
    all.notes.emplace_back("The capture has no end, so only the launches in it are counted.");
    say(std::string(cut_short_message));
  }
  if (!run.ending.failure) return;
  say("the program " + *run.ending.failure);
  all.notes.push_back("The program " + *run.ending.failure + '.');
}

exit_status judge(const report& all, const options& chosen) {
  exit_status status = success;
  for (const kernel_report& kernel : all.kernels) {
    for (const access_report& each : kernel.accesses) {
      if (!each.is_under(chosen.fail_under.value_or(0) / 100)) continue;
      say(concat(each.file, ':', each.line, ": kernel ", kernel.name, ": ", name_of(each.kind),
                 " of ", target_of(each), " is ", percent(each.efficiency()), " efficient, under ",
                 percent(*chosen.fail_under / 100)));
      status = std::max(status, under_threshold);
    }
    if (!kernel.is_complete) say(concat("kernel ", kernel.name, " was not analysed in full"));
    // A check must not pass on what it did not see.
    if (!kernel.is_complete && chosen.fail_under) status = cannot_profile;
  }
  const auto has_no_sample = [](const kernel_report& each) { return each.samples.empty(); };
  const bool shows_nothing = std::ranges::all_of(all.kernels, has_no_sample) &&
                             (chosen.fail_under || kernel_times(all.times).empty());
  return shows_nothing ? cannot_profile : status;
}

exit_status profile(const options& chosen) {
  const auto is_gate = [](const std::string& word) { return word.starts_with("--fail-under"); };
  if (!chosen.fail_under && std::ranges::any_of(chosen.program, is_gate))
    say("--fail-under follows the program's name, so it goes to the program and checks nothing");
  if (!chosen.program.empty() && !find_program(chosen.program[0]))
    throw error(concat("cannot run ", in_quotes(chosen.program[0]), ": there is no such program"));
  pass_on_stop_signals();
  if (!chosen.capture.empty()) return save_capture(chosen);
  const std::optional<std::string> missing = missing_oclgrind();
  if (missing && (chosen.simulate || chosen.fail_under)) throw error(*missing);
  if (missing && !chosen.tune) say("only times can be reported, since " + *missing);

  auto [all, run] = chosen.simulate ? simulated(chosen) : captured(chosen, !missing);
  note_ending(all, run);
  std::ranges::stable_sort(all.kernels, {}, [&](const kernel_report& each) {
    return std::ranges::find(chosen.kernels, each.name);
  });
  if (all.kernels.empty() && (kernel_times(all.times).empty() || !chosen.kernels.empty())) {
    if (run.ending.failure && (!missing || chosen.tune)) return program_failed;
    if (run.is_cut_short) return cannot_profile;
    throw error(no_launches(chosen));
  }

  (void)std::printf("%s%s", chosen.program.empty() ? "" : "\n", as_text(all).c_str());
  (void)std::fflush(stdout);
  if (!chosen.json.empty()) output_file(chosen.json).write(as_json(all));
  if (!chosen.html.empty()) output_file(chosen.html).write(as_html(all));
  exit_status verdict = missing ? success : judge(all, chosen);
  if (all.has_tuning_failed || (missing && !chosen.tune)) verdict = cannot_profile;
  if (run.ending.failure) return program_failed;
  if (run.is_cut_short && chosen.fail_under) return cannot_profile;
  for (const std::string& name : chosen.kernels) {
    if (std::ranges::count(all.kernels, name, &kernel_report::name) == 0)
      throw error(concat("no kernel named ", name, " was launched"));
  }
  return verdict;
}

}  // namespace
}  // namespace clsoa::profiler

int main(int argc, char** argv) {
  using namespace clsoa::profiler;
  try {
    const options chosen = parse_options(std::vector<std::string>(argv + 1, argv + argc));
    if (!chosen.help) return profile(chosen);
    (void)std::fputs(usage, stdout);
    return success;
  } catch (const std::exception& failure) {
    say(message_of(failure));
    return cannot_profile;
  }
}
