#include "tuning_text.hpp"

#include "profile/format.hpp"
#include "schema/text.hpp"

namespace clsoa::profiler {

std::string speed_text(double speed) { return fixed(speed, 2) + 'x'; }

double seconds_of(const timed_layout& layout) {
  return static_cast<double>(layout.nanoseconds) * 1e-9;
}

std::string verdict_of(const record_tuning& tuning) {
  if (tuning.candidates.empty()) return concat(tuning.record, ": not tuned.");
  const std::string layout = in_quotes(tuning.candidates[tuning.best].layout);
  if (tuning.candidates.size() == 1)
    return concat(tuning.record, ": no other layout than ", layout, " can be used.");
  if (tuning.best == 0)
    return concat(tuning.record, ": nothing beats ", layout,
                  ", which ran, by more than the noise.");
  return concat(tuning.record, ": its kernels are ", speed_text(tuning.speedup()), " as fast with ",
                layout, '.');
}

std::string gain_of(const record_tuning& tuning, const report& all) {
  if (tuning.candidates.empty()) return {};
  std::string text =
      concat("When replayed", all.devices.contains(tuning.device) ? "" : " on " + tuning.device,
             ", all launches of ", join(tuning.kernels, ", "), " take ",
             in_milliseconds(seconds_of(tuning.candidates[tuning.best])), " ms");
  text += tuning.best == 0
              ? "."
              : concat(" instead of ", in_milliseconds(seconds_of(tuning.candidates.front())), '.');
  if (tuning.nanoseconds_in_run == 0 || all.times.seconds == 0) return text;
  const double in_run = static_cast<double>(tuning.nanoseconds_in_run) * 1e-9;
  // Kernels on several queues may overlap.
  const double share = std::min(in_run / all.times.seconds, 1.);
  text += concat(" In the program that was ", percent(in_run / all.times.kernel_seconds()),
                 " of kernel time and ", percent(share), " of the whole run");
  return text + (tuning.best == 0
                     ? "."
                     : concat(", which would be ", percent(share * (1 - 1 / tuning.speedup())),
                              " shorter, if transfers took no longer."));
}

std::string code_for(const record_tuning& tuning) {
  return tuning.best == 0 ? "" : code_for(tuning.candidates[tuning.best].layout, tuning.traits);
}

}  // namespace clsoa::profiler
