// clsoa-tune REQUEST times captured launches under other layouts. clsoa-profile starts it, so that
// nothing a kernel does can harm the report.

#include "profile/format.hpp"
#include "profile/output_file.hpp"
#include "profile/serialization.hpp"
#include "profile/source_files.hpp"
#include "tune/record_tuner.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>

namespace clsoa::profiler {
namespace {

/// Builds and checks come on top of this, which the records share.
constexpr double seconds_of_timing = 12;
/// No further record is begun after this.
constexpr std::chrono::seconds time_limit(35);

void tune(const tuning_request& request) {
  const auto start = std::chrono::steady_clock::now();
  std::vector<capture> files;
  std::string captured_device;
  for (const std::string& path : request.captures) {
    const capture& file = files.emplace_back(path, false);
    if (!file.launches.empty()) captured_device = file.launches.back().device;
  }
  replay_device device(captured_device, request.folder);
  const workload work = choose_workload(files, request.kernels, device);

  output_file answer(request.answer);
  // An entry that names no record holds notes on the whole.
  const auto note = [&](const std::string& text) {
    record_tuning general;
    general.notes = {text};
    answer.write(encoded(general));
  };
  std::ranges::for_each(work.notes, note);
  for (const record_workload& record : work.records) {
    if (std::chrono::steady_clock::now() - start > time_limit) {
      note(concat("There was no time to tune ", record.name, "; name its kernels with --kernel."));
      continue;
    }
    const double seconds = seconds_of_timing / static_cast<double>(work.records.size());
    answer.write(encoded(tune_record(record, request.layouts, device, seconds)));
  }
}

}  // namespace
}  // namespace clsoa::profiler

int main(int argc, char** argv) {
  using namespace clsoa::profiler;
  try {
    if (argc != 2) throw clsoa::error("this program is a part of clsoa-profile; run that");
    tune(decoded<tuning_request>(read_text(argv[1]).value_or("")));
  } catch (const std::exception& failure) {
    (void)std::fprintf(stderr, "%s%s\n", tuner_message_start, message_of(failure).c_str());
    return 1;
  }
}
