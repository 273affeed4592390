#include "profile/format.hpp"
#include "profile/source_files.hpp"
#include "report.hpp"
#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::profiler {
namespace {

std::string spelled(const extent& size, std::size_t dimensions) {
  std::string text = concat(size[0]);
  for (std::size_t axis = 1; axis < dimensions; ++axis) text += concat(" x ", size[axis]);
  return text;
}

std::string access_table(const kernel_report& kernel) {
  std::vector<std::vector<std::string>> rows{
      {"", "access", "requests", "sectors/request", "efficiency", "pattern"}};
  const access_report* previous = nullptr;
  for (const access_report& each : kernel.accesses) {
    if (previous == nullptr || previous->line != each.line || previous->file != each.file) {
      constexpr std::size_t longest = 160;
      rows.push_back({concat(each.file, ':', each.line, ": ", each.source.substr(0, longest),
                             each.source.size() > longest ? "..." : "")});
    }
    previous = &each;
    rows.push_back({concat("  ", name_of(each.kind)), target_of(each),
                    concat(each.sampled_requests), fixed(each.sectors_per_request(), 1),
                    percent(each.efficiency()), pattern_of(each)});
  }
  return table(rows, "llrrrl");
}

}  // namespace

std::string percent(double share) {
  std::string digits = fixed(100 * share, 1);
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  return digits + '%';
}

std::string target_of(const access_report& access) {
  if (access.field.empty()) return access.parameter;
  const bool several = access.field.find(',') != std::string::npos;
  return concat(access.parameter, several ? ".{" : ".", access.field, several ? "}" : "");
}

std::string pattern_of(const access_report& access) {
  const auto [kind, stride] = access.usual;
  if (kind != pattern_kind::strided) return std::string(name_of(kind));
  const std::int64_t size = access.example.size;
  return stride % size == 0 ? concat("strided by ", stride / size)
                            : concat("strided by ", stride, " bytes");
}

std::string setting_of(const report& all) {
  return concat("Run on ", join(all.devices, " and "), "; counted for warps of ", all.hardware.warp,
                " lanes and sectors of ", all.hardware.sector, " bytes.");
}

std::string sampling_of(const kernel_report& kernel) {
  const std::string launches = counted(kernel.launches, "launch", "launches");
  if (kernel.samples.empty()) return concat("Sampled none of ", launches, '.');
  std::uint64_t sampled = 0;
  std::uint64_t total = 0;
  for (const sampled_launch& each : kernel.samples) {
    sampled += each.groups;
    total += volume(each.global) / volume(each.local);
  }
  const sampled_launch& largest = *std::ranges::max_element(
      kernel.samples, {}, [](const sampled_launch& each) { return volume(each.global); });
  return concat(
      "Sampled ", sampled, " of ", counted(total, "work-group", "work-groups"), " in ",
      kernel.samples.size(), " of ", launches, "; ", kernel.samples.size() > 1 ? "up to " : "",
      spelled(largest.global, largest.dimensions), " work-items in groups of ",
      spelled(largest.local, largest.dimensions), largest.local_is_assumed ? " (assumed)." : ".");
}

std::string as_text(const report& all) {
  std::string text = paragraph("", setting_of(all));
  for (const std::string& note : all.notes) text += paragraph("Note: ", note);
  for (const kernel_report& kernel : all.kernels) {
    text += concat("\nkernel ", kernel.name);
    if (!kernel.accesses.empty()) {
      text += concat(": uses ", percent(kernel.efficiency()), " of the ",
                     byte_size(kernel.total(&access_report::bytes_moved)), " that it asks for");
    }
    text += '\n' + paragraph("  ", sampling_of(kernel));
    for (const std::string& note : kernel.notes) text += paragraph("  Note: ", note);
    if (!kernel.accesses.empty()) text += access_table(kernel);
    if (kernel.accesses.empty() && kernel.is_complete)
      text += "  The sample has no global memory access.\n";
  }
  text += "\nadvice, by bytes saved\n";
  if (all.advised.empty())
    text += "  None: no sampled access is to a record, so there is no layout to change.\n";
  std::size_t rank = 0;
  for (const advice& each : all.advised) {
    text += paragraph(concat("  ", ++rank, ". "),
                      concat(each.record, ": ", each.summary, ".\n", each.detail));
    for (const std::string_view line : lines_of(each.code)) text += concat("       ", line, '\n');
  }
  return printable(text);
}

}  // namespace clsoa::profiler
