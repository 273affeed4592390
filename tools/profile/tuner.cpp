#include "tuner.hpp"

#include "process.hpp"
#include "profile/output_file.hpp"
#include "profile/serialization.hpp"
#include "profile/source_files.hpp"

namespace clsoa::profiler {

void add_tuning(report& all, std::span<const capture> files, const options& chosen) {
  const scratch_folder folder;
  tuning_request request{{}, chosen.kernels, {}, folder.path(), folder.path() / "answer"};
  for (const capture& each : files) request.captures.push_back(each.path);
  for (const advice& each : all.advised)
    request.layouts.insert(request.layouts.end(), each.ranked.begin(), each.ranked.end());
  const std::string request_file = folder.path() / "request";
  output_file(request_file).write(encoded(request));
  const command tuning{{own_part("clsoa-tune"), request_file}, {}, folder.path() / "errors"};
  const std::optional<std::string> failure = run_part(tuning);

  all.is_tuned = true;
  const std::string answer = read_text(request.answer).value_or("");
  for (std::string_view rest = answer; !rest.empty();) {
    record_tuning each;
    decode(rest, each);
    if (each.record.empty()) {
      all.tuning_notes.insert(all.tuning_notes.end(), each.notes.begin(), each.notes.end());
    } else {
      all.tuning.push_back(std::move(each));
    }
  }
  for (const capture& file : files) {
    for (const auto& [kernel, reason] : file.unseen) {
      if (chosen.wants(kernel))
        all.tuning_notes.push_back(concat("Kernel ", kernel, " is not tuned: ", reason, '.'));
    }
  }
  if (!failure) return;
  all.has_tuning_failed = true;
  const std::string errors = read_text(tuning.error_file).value_or("");
  // The compiler's warnings come before the tuner's own message.
  const std::size_t start = errors.rfind(tuner_message_start);
  all.tuning_notes.emplace_back(start != std::string::npos
                                    ? std::string(trimmed(errors.substr(start)))
                                    : concat("The replay ", *failure, '.'));
}

}  // namespace clsoa::profiler
