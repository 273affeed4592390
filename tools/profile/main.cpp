#include "analysis.hpp"
#include "capture.hpp"
#include "options.hpp"
#include "process.hpp"
#include "profile/format.hpp"
#include "profile/output_file.hpp"
#include "profile/source_files.hpp"
#include "runtime/scope_exit.hpp"
#include "simulator.hpp"

#include <algorithm>
#include <cstdio>

namespace clsoa::profiler {
namespace {

namespace fs = std::filesystem;

enum exit_status : int { success, under_threshold, cannot_profile, program_failed };

void say(const std::string& message) {
  (void)std::fprintf(stderr, "clsoa-profile: %s\n", printable(message).c_str());
}

fs::path executable_of(const options& chosen) {
  if (const std::optional<fs::path> found = find_program(chosen.program[0])) return *found;
  throw error(concat("cannot run ", in_quotes(chosen.program[0]), ": there is no such program"));
}

/// The library is static, so a program that has it holds the name of its variable. Looking first
/// spares running the program twice.
bool launches_without_clsoa(const fs::path& executable) {
  const std::string bytes = read_text(executable).value_or("");
  const auto holds = [&](const char* text) { return bytes.find(text) != std::string::npos; };
  return bytes.starts_with("\177ELF") &&
         (holds("clEnqueueNDRangeKernel") || holds("libOpenCL.so")) && !holds(capture_variable);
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
  if (chosen.simulate || !chosen.replay.empty()) return "no kernel was launched";
  return "no kernel was launched through clsoa. For a program that enqueues its own, use "
         "--simulate";
}

exit_status save_capture(const options& chosen) {
  // It is moved into place once it is known to be whole, so an earlier one survives a failure.
  const std::string draft = concat(fs::absolute(chosen.capture).string(), ".part-", getpid());
  const scope_exit removing([&] { (void)std::remove(draft.c_str()); });
  if (const auto failure = run({chosen.program, {{capture_variable, draft}}})) {
    say("the program " + *failure + ", so nothing was saved");
    return program_failed;
  }
  const std::size_t launches = fs::exists(draft) ? whole_capture(draft).launches.size() : 0;
  if (launches == 0) throw error(no_launches(chosen));
  fs::rename(draft, chosen.capture);
  say(concat("saved ", counted(launches, "launch", "launches"), " in ", chosen.capture, " (",
             byte_size(static_cast<double>(fs::file_size(chosen.capture))), ')'));
  return success;
}

program_run gather(const options& chosen, const sample_sink& sink, std::set<std::string>& unseen) {
  const auto take = [&](const capture& file) {
    unseen.insert(file.unseen.begin(), file.unseen.end());
    replay(file, chosen, sink);
  };
  if (chosen.simulate) return simulate(chosen, sink);
  if (!chosen.replay.empty()) {
    for (const std::string& path : chosen.replay) take(whole_capture(path));
    return {};
  }
  const scratch_folder folder;
  program_run result{run({chosen.program, {{capture_variable, folder.path() / "%p"}}})};
  for (const std::string& path : folder.files()) {
    const capture file(path, false);
    result.is_cut_short = result.is_cut_short || !file.has_end;
    take(file);
  }
  return result;
}

void add_unseen(report& all, const std::set<std::string>& names, const options& chosen) {
  for (const std::string& name : names) {
    if (!chosen.kernels.empty() && std::ranges::count(chosen.kernels, name) == 0) continue;
    kernel_report& kernel = all.kernels.emplace_back();
    kernel.name = name;
    kernel.is_complete = false;
    kernel.notes.insert(
        "Not analysed: the program enqueues it itself, sets its arguments itself, gives it an "
        "offset or no source, or ended before it ran; use --simulate.");
  }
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
  return std::ranges::all_of(all.kernels, has_no_sample) ? cannot_profile : status;
}

exit_status profile(options chosen) {
  const auto is_gate = [](const std::string& word) { return word.starts_with("--fail-under"); };
  if (!chosen.fail_under && std::ranges::any_of(chosen.program, is_gate))
    say("--fail-under follows the program's name, so it goes to the program and checks nothing");
  if (!chosen.program.empty() && launches_without_clsoa(executable_of(chosen)) &&
      !chosen.simulate) {
    if (!chosen.capture.empty())
      throw error(
          concat(in_quotes(chosen.program[0]),
                 " does not use clsoa, so it cannot be captured; profile it where Oclgrind is"));
    chosen.simulate = true;
  }
  if (!chosen.capture.empty()) return save_capture(chosen);
  require_oclgrind();
  if (chosen.simulate)
    say("running the whole program in Oclgrind, which is slow: give it a small input");

  analysis totals(chosen.hardware);
  std::set<std::string> unseen;
  const auto [failure, is_cut_short] = gather(
      chosen, [&](const sample& each) { totals.add(each); }, unseen);
  report all = totals.result();
  if (is_cut_short) {
    all.notes.emplace_back("The capture has no end, so only the launches in it are counted.");
    say("the capture is cut short, so launches may be missing; the program must exit normally, and "
        "TMPDIR must have room for its buffers");
  }
  add_unseen(all, unseen, chosen);
  std::ranges::stable_sort(all.kernels, {}, [&](const kernel_report& each) {
    return std::ranges::find(chosen.kernels, each.name);
  });
  if (failure) {
    say("the program " + *failure);
    all.notes.push_back("The program " + *failure + '.');
    if (all.kernels.empty()) return program_failed;
  }
  if (all.kernels.empty() && is_cut_short) return cannot_profile;
  if (all.kernels.empty()) throw error(no_launches(chosen));

  (void)std::printf("%s%s", chosen.program.empty() ? "" : "\n", as_text(all).c_str());
  (void)std::fflush(stdout);
  if (!chosen.json.empty()) output_file(chosen.json).write(as_json(all));
  if (!chosen.html.empty()) output_file(chosen.html).write(as_html(all));
  const exit_status verdict = judge(all, chosen);
  if (failure) return program_failed;
  if (is_cut_short && chosen.fail_under) return cannot_profile;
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
    std::string_view message = failure.what();
    if (message.starts_with("clsoa: ")) message.remove_prefix(7);
    say(std::string(message));
    return cannot_profile;
  }
}
