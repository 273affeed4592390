#include "report.hpp"

#include "layout/layout_text.hpp"
#include "profile/format.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <tuple>

namespace clsoa::profiler {
namespace {

std::string spelled(const extent& size, std::size_t dimensions) {
  std::string text = concat(size[0]);
  for (std::size_t axis = 1; axis < dimensions; ++axis) text += concat(" x ", size[axis]);
  return text;
}

std::string time_or_dash(double seconds) { return seconds > 0 ? in_milliseconds(seconds) : "-"; }

double wasted_by(const access_report& access) { return access.bytes_moved - access.bytes_used; }

}  // namespace

void run_times::add(const run_totals& process) {
  seconds += static_cast<double>(process.nanoseconds) * 1e-9;
  for (const command_total& part : process.commands) {
    auto sum = std::ranges::find_if(commands, [&](const command_total& each) {
      return each.kind == part.kind && each.name == part.name;
    });
    if (sum == commands.end()) sum = commands.insert(sum, {part.kind, part.name});
    sum->count += part.count;
    sum->bytes += part.bytes;
    sum->nanoseconds += part.nanoseconds;
  }
  std::ranges::stable_sort(commands, std::greater<>(), &command_total::nanoseconds);
}

double run_times::kernel_seconds() const {
  double sum = 0;
  for (const command_total& each : commands)
    sum += each.kind == command_kind::transfer ? 0 : seconds_of(each);
  return sum;
}

double kernel_report::total(double access_report::*figure) const {
  double sum = 0;
  for (const access_report& each : accesses) sum += each.is_broadcast() ? 0 : each.*figure;
  return sum;
}

std::optional<double> kernel_report::efficiency() const {
  if (accesses.empty() || !is_complete) return std::nullopt;
  const double moved = total(&access_report::bytes_moved);
  return moved > 0 ? total(&access_report::bytes_used) / moved : 1;
}

std::vector<costly_line> costliest_lines(const report& all) {
  constexpr std::size_t most = 5;
  std::vector<costly_line> lines;
  for (const kernel_report& kernel : all.kernels) {
    for (const access_report& each : kernel.accesses) {
      if (!each.is_under(0.9)) continue;
      if (lines.empty() || lines.back().kernel != &kernel ||
          std::tie(lines.back().worst->file, lines.back().worst->line) !=
              std::tie(each.file, each.line))
        lines.push_back({&kernel, &each, 0});
      lines.back().bytes_wasted += wasted_by(each);
      if (wasted_by(each) > wasted_by(*lines.back().worst)) lines.back().worst = &each;
    }
  }
  std::ranges::stable_sort(lines, std::greater<>(), &costly_line::bytes_wasted);
  lines.resize(std::min(lines.size(), most));
  while (!lines.empty() && lines.back().bytes_wasted < lines.front().bytes_wasted / 100)
    lines.pop_back();
  return lines;
}

std::string headline_of(const kernel_report& kernel) {
  if (!kernel.is_complete) return kernel.samples.empty() ? "not analysed" : "not analysed in full";
  if (kernel.accesses.empty()) return {};
  const double moved = kernel.total(&access_report::bytes_moved);
  if (moved == 0) return "has only broadcasts, which no layout makes cheaper";
  return concat("uses ", percent(*kernel.efficiency()), " of ",
                kernel.is_cut_off ? "what it asks for, in the part that was simulated"
                                  : concat("the ", byte_size(moved), " that it asks for"));
}

std::string cost_of(const costly_line& line) {
  return concat(byte_size(line.bytes_wasted), " moved for nothing in ", line.kernel->name, "; ",
                target_of(*line.worst), " is ", pattern_of(*line.worst), '.');
}

std::string code_for(const std::string& layout, const std::string& traits) {
  if (layout.empty() || !traits.empty()) return traits;
  // Adjacent literals keep a long layout within a terminal's width.
  constexpr std::size_t width = 66;
  const bool names_fields = layout != "columns" && layout != "declared";
  const std::string text = names_fields ? concat(kernel_names_prefix, ' ', layout) : layout;
  std::string code = "records.set_layout(";
  std::string_view rest = text;
  for (std::size_t end = 0; rest.size() > width && (end = rest.rfind(' ', width)) != rest.npos;
       rest.remove_prefix(end + 1))
    code += concat(in_quotes(rest.substr(0, end + 1)), "\n                   ");
  return concat(code, in_quotes(rest), ");\n");
}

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

table_rows kernel_times(const run_times& times) {
  table_rows rows{{"kernel", "launches", "device ms", "ms each", "of the run"}};
  for (const command_total& each : times.commands) {
    if (each.kind == command_kind::transfer) continue;
    rows.push_back(
        {concat(without_end(each.name, 40), each.kind == command_kind::kernel ? "" : " (clsoa)"),
         concat(each.count), time_or_dash(seconds_of(each)),
         time_or_dash(seconds_of(each) / static_cast<double>(each.count)),
         each.nanoseconds > 0 ? percent(seconds_of(each) / times.seconds) : "-"});
  }
  return rows.size() > 1 ? rows : table_rows();
}

table_rows transfer_times(const run_times& times) {
  table_rows rows{{"transfer", "calls", "bytes", "device ms"}};
  for (const command_total& each : times.commands) {
    if (each.kind != command_kind::transfer) continue;
    rows.push_back({each.name, concat(each.count), byte_size(static_cast<double>(each.bytes)),
                    time_or_dash(seconds_of(each))});
  }
  return rows.size() > 1 ? rows : table_rows();
}

std::string time_summary(const run_times& times) {
  if (times.kernel_seconds() == 0)
    return concat("The run took ", in_milliseconds(times.seconds),
                  " ms. No kernel's time is known.");
  return concat("Kernels took ", in_milliseconds(times.kernel_seconds()), " ms, ",
                percent(times.kernel_seconds() / times.seconds), " of a run of ",
                in_milliseconds(times.seconds), " ms.");
}

std::string setting_of(const report& all) {
  if (!all.has_accesses) return concat("Run on ", join(all.devices, " and "), '.');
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

}  // namespace clsoa::profiler
