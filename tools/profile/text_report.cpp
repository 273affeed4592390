#include "profile/format.hpp"
#include "profile/source_files.hpp"
#include "report.hpp"
#include "schema/text.hpp"
#include "tuning_text.hpp"

namespace clsoa::profiler {
namespace {

/// "file:12: text", within `width` columns.
std::string source_line(const access_report& access, std::size_t width) {
  const std::string place = concat(without_start(access.file, 40), ':', access.line, ": ");
  return place + without_end(access.source, width - place.size());
}

std::string access_table(const kernel_report& kernel) {
  table_rows rows{{"", "access", "requests", "sectors/request", "efficiency", "pattern"}};
  const access_report* previous = nullptr;
  for (const access_report& each : kernel.accesses) {
    if (previous == nullptr || previous->line != each.line || previous->file != each.file)
      rows.push_back({source_line(each, terminal_width - 2)});
    previous = &each;
    rows.push_back({concat("  ", name_of(each.kind)), without_end(target_of(each), 26),
                    concat(each.sampled_requests), fixed(each.sectors_per_request(), 1),
                    each.is_broadcast() ? "-" : percent(each.efficiency()),
                    without_end(pattern_of(each), 21)});
  }
  return table(rows, "llrrrl");
}

std::string code_block(const std::string& code) {
  std::string text;
  for (const std::string_view line : lines_of(code)) text += concat("       ", line, '\n');
  return text;
}

/// The layouts come last, since long ones take several lines.
std::string candidate_table(const record_tuning& tuning) {
  if (tuning.candidates.size() < 2) return {};
  table_rows rows{{"       ", "speed", "ms", "noise"}};
  std::vector<std::string> layouts{"layout"};
  for (const timed_layout& each : tuning.candidates) {
    const std::size_t index = layouts.size() - 1;
    rows.push_back(
        {index == 0             ? "ran"
         : index == tuning.best ? "best"
                                : "",
         speed_text(tuning.speed_of(each)), in_milliseconds(seconds_of(each)),
         percent(static_cast<double>(each.noise) / static_cast<double>(each.nanoseconds))});
    layouts.push_back(each.layout);
  }
  const std::string figures = table(rows, "rrrr");
  std::string text;
  auto layout = layouts.begin();
  for (const std::string_view line : lines_of(figures))
    text += paragraph(concat(line, "  "), *layout++);
  return text;
}

std::string tuning_text(const report& all) {
  std::string text = "\nmeasured gain\n";
  if (all.tuning.empty() && all.tuning_notes.empty()) text += paragraph("  ", nothing_to_tune);
  std::size_t rank = 0;
  for (const record_tuning& each : all.tuning) {
    text +=
        paragraph(concat("  ", ++rank, ". "), concat(verdict_of(each), '\n', gain_of(each, all)));
    text += code_block(code_for(each)) + candidate_table(each);
    for (const std::string& note : each.notes) text += paragraph("     Note: ", note);
  }
  for (const std::string& note : all.tuning_notes) text += paragraph("  Note: ", note);
  return text;
}

std::string advice_text(const report& all) {
  std::string text = "\nadvice, by bytes saved\n";
  if (all.advised.empty()) text += "  None: no counted access is to a record.\n";
  std::size_t rank = 0;
  for (const advice& each : all.advised) {
    text += paragraph(concat("  ", ++rank, ". "),
                      concat(each.record, ": ", each.summary, ".\n", each.detail));
    text += code_block(code_for(each.layout, each.traits));
  }
  if (rank > 0) text += "  This is from a model; --tune measures the layouts on the device.\n";
  return text;
}

std::string costly_lines_text(const report& all) {
  std::string text;
  for (const costly_line& each : costliest_lines(all)) {
    text += concat("  ", source_line(*each.worst, terminal_width - 2), '\n',
                   paragraph("    ", cost_of(each)));
  }
  return text.empty() ? text : "\nlines that cost most\n" + text;
}

std::string times_text(const run_times& times) {
  if (times.seconds == 0) return {};
  const table_rows transfers = transfer_times(times);
  return concat("\ntime\n", paragraph("  ", time_summary(times)),
                table(kernel_times(times), "lrrrr"), transfers.empty() ? "" : "\n",
                table(transfers, "lrrr"));
}

std::string kernel_text(const kernel_report& kernel) {
  const std::string headline = headline_of(kernel);
  std::string text =
      '\n' + paragraph("kernel ", concat(kernel.name, headline.empty() ? "" : ": ", headline));
  if (kernel.launches > 0) text += paragraph("  ", sampling_of(kernel));
  for (const std::string& note : kernel.notes) text += paragraph("  Note: ", note);
  if (!kernel.accesses.empty()) return text + access_table(kernel);
  return kernel.is_complete ? text + "  The sample has no global memory access.\n" : text;
}

}  // namespace

std::string as_text(const report& all) {
  std::string text = paragraph("", setting_of(all));
  for (const std::string& note : all.notes) text += paragraph("Note: ", note);
  // A measurement replaces the model's advice, so that each record has one verdict.
  if (all.is_tuned) text += tuning_text(all);
  if (!all.has_accesses) return printable(text + times_text(all.times));
  if (!all.is_tuned) text += advice_text(all);
  text += costly_lines_text(all) + times_text(all.times);
  for (const kernel_report& kernel : all.kernels) text += kernel_text(kernel);
  return printable(text);
}

}  // namespace clsoa::profiler
