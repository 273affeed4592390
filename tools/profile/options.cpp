#include "options.hpp"

#include "schema/text.hpp"

#include <clsoa/error.hpp>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <set>
#include <sstream>

#include <unistd.h>

namespace clsoa::profiler {

const char* const usage = R"(usage: clsoa-profile [OPTION...] PROGRAM [ARGUMENT...]
       clsoa-profile [OPTION...] --replay FILE
       clsoa-profile --capture FILE PROGRAM [ARGUMENT...]

Runs any OpenCL program on its own device. Reports where its time goes, how each global memory
access of its kernels coalesces, and what to change.

  --tune                time the kernels under other layouts of their structs, and name the best
  --json FILE           also write the report as JSON
  --html FILE           also write it as one page, with a picture of each access
  --fail-under PERCENT  fail if any access but a broadcast is less efficient
  --kernel NAME         analyse only this kernel; may be repeated
  --warp LANES          work-items that access memory together (32)
  --sector BYTES        the least that memory moves (32)
  --groups COUNT        the most work-groups to sample in a launch (64)
  --capture FILE        only save the launches; %p in FILE stands for the process id
  --replay FILE         analyse a saved capture; may be repeated
  --simulate            run the whole program in Oclgrind, which is slow but sees kernels with images

Exit status: 0 if all is well, 1 if --fail-under is not met, 2 if it could not profile,
3 if the program failed.
)";

namespace {

using namespace detail;
namespace fs = std::filesystem;

/// `Number` is signed, since a stream wraps a negative number into an unsigned one.
template <class Number>
Number number_in(const std::string& option, const std::string& text, Number least, Number most) {
  Number value{};
  // libc++ 16 has no from_chars for floating-point numbers.
  std::istringstream digits(text);
  const bool is_number = !text.starts_with('+') && digits >> std::noskipws >> value && digits.eof();
  if (is_number && value >= least && value <= most) return value;
  throw error(concat(option, " takes a number from ", std::size_t(least), " to ", std::size_t(most),
                     ", not ", in_quotes(text)));
}

void set(options& chosen, const std::string& option, const std::string& value) {
  if (option == "--json") {
    chosen.json = value;
  } else if (option == "--html") {
    chosen.html = value;
  } else if (option == "--capture") {
    chosen.capture = value;
  } else if (option == "--replay") {
    chosen.replay.push_back(value);
  } else if (option == "--kernel") {
    chosen.kernels.push_back(value);
  } else if (option == "--fail-under") {
    chosen.fail_under =
        number_in(option, value.substr(0, value.size() - (value.ends_with('%') ? 1 : 0)), 0., 100.);
  } else if (option == "--warp") {
    chosen.hardware.warp = std::size_t(number_in(option, value, 1, 256));
  } else if (option == "--groups") {
    chosen.groups = std::size_t(number_in(option, value, 1, 4096));
  } else if (option == "--sector") {
    chosen.hardware.sector = std::size_t(number_in(option, value, 4, 4096));
    if (!std::has_single_bit(chosen.hardware.sector))
      throw error(concat("--sector takes a power of two, not ", value));
  } else {
    throw error(concat("there is no option ", option, "; see --help"));
  }
  if (value.empty()) throw error(option + " needs a value");
}

/// Before the program runs, which may take hours.
void check_outputs(const options& chosen) {
  std::set<fs::path> taken;
  for (const std::string& each : chosen.replay)
    taken.insert(fs::weakly_canonical(fs::absolute(each)));
  for (const std::string& each : chosen.program) {
    std::error_code not_a_file;
    taken.insert(fs::canonical(each, not_a_file));
  }
  for (const std::string& each : {chosen.json, chosen.html, chosen.capture}) {
    if (each.empty()) continue;
    const auto refuse = [&](const std::string& why) {
      throw error(concat("cannot write ", in_quotes(each), ": ", why));
    };
    const fs::path path = fs::absolute(each);
    if (fs::is_directory(path)) refuse("it is a folder");
    const bool exists = fs::exists(path);
    if (access((exists ? path : path.parent_path()).c_str(), W_OK) != 0)
      refuse(std::generic_category().message(errno));
    if ((!exists || fs::is_regular_file(path)) && !taken.insert(fs::weakly_canonical(path)).second)
      refuse("the command names it twice");
  }
}

void check_combination(const options& chosen) {
  if (chosen.replay.empty() == chosen.program.empty())
    throw error("name either a program to run or a capture to --replay; see --help");
  if (chosen.simulate && !chosen.replay.empty())
    throw error("--simulate runs a program, so it does not go with --replay");
  if (chosen.simulate && chosen.tune)
    throw error("--tune times kernels on their own device, so it does not go with --simulate");
  if (!chosen.capture.empty() &&
      (chosen.program.empty() || chosen.simulate || chosen.tune || chosen.fail_under ||
       !chosen.kernels.empty() || !chosen.json.empty() || !chosen.html.empty())) {
    throw error("--capture only saves a program's launches; give the other options to --replay");
  }
}

}  // namespace

bool options::wants(const std::string& kernel) const {
  return kernels.empty() || std::ranges::count(kernels, kernel) > 0;
}

options parse_options(std::span<const std::string> words) {
  options chosen;
  auto next = words.begin();
  while (next != words.end() && next->starts_with('-')) {
    const std::string& word = *next++;
    if (word == "--") break;
    if (word == "--help" || word == "-h") {
      chosen.help = true;
      return chosen;
    }
    if (word == "--tune") {
      chosen.tune = true;
    } else if (word == "--simulate") {
      chosen.simulate = true;
    } else if (const std::size_t equals = word.find('='); equals != std::string::npos) {
      set(chosen, word.substr(0, equals), word.substr(equals + 1));
    } else {
      set(chosen, word, next != words.end() ? *next++ : "");
    }
  }
  chosen.program.assign(next, words.end());
  check_combination(chosen);
  check_outputs(chosen);
  return chosen;
}

}  // namespace clsoa::profiler
