#include "profile/format.hpp"
#include "report.hpp"
#include "schema/text.hpp"
#include "tuning_text.hpp"

#include <initializer_list>
#include <span>

namespace clsoa::profiler {
namespace {

/// JSON text.
struct value {
  std::string text;
};

value number(double figure) {
  std::string digits = fixed(figure, 6);
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return {digits};
}

value number(std::optional<double> figure) { return figure ? number(*figure) : value{"null"}; }
/// Null for what was not timed.
value time_in_ms(double seconds) { return seconds > 0 ? number(seconds * 1e3) : value{"null"}; }
value whole(double figure) { return {fixed(figure, 0)}; }
value count(std::uint64_t figure) { return {concat(figure)}; }
value flag(bool holds) { return {holds ? "true" : "false"}; }
value text(std::string_view words) { return {json_string(words)}; }

value object(std::initializer_list<std::pair<std::string_view, value>> members) {
  std::vector<std::string> parts;
  for (const auto& [name, each] : members)
    parts.push_back(concat(in_quotes(name), ": ", each.text));
  return {concat('{', join(parts, ", "), '}')};
}

template <class Range, class Convert>
value array(const Range& elements, Convert convert) {
  std::vector<std::string> parts;
  parts.reserve(elements.size());
  for (const auto& each : elements) parts.push_back(convert(each).text);
  const bool of_objects = !parts.empty() && parts[0].starts_with('{');
  return {concat(of_objects ? "[\n" : "[", join(parts, of_objects ? ",\n" : ", "), ']')};
}

value access_json(const access_report& access) {
  const bool strided = access.usual.kind == pattern_kind::strided;
  return object(
      {{"file", text(access.file)},
       {"line", count(access.line)},
       {"column", count(access.column)},
       {"source", text(access.source)},
       {"parameter", text(access.parameter)},
       {"field", text(access.field)},
       {"kind", text(name_of(access.kind))},
       {"size", count(access.example.size)},
       {"requests", count(access.sampled_requests)},
       {"lanes_per_request", number(access.lanes / access.requests)},
       {"sectors_per_request", number(access.sectors_per_request())},
       {"efficiency", number(access.efficiency())},
       {"bytes_used", whole(access.bytes_used)},
       {"bytes_moved", whole(access.bytes_moved)},
       {"pattern", text(name_of(access.usual.kind))},
       {"stride", strided ? number(static_cast<double>(access.usual.stride) / access.example.size)
                          : value{"null"}}});
}

value sample_json(const sampled_launch& launch) {
  return object({{"launch", count(launch.ordinal)},
                 {"global_size", array(std::span(launch.global).first(launch.dimensions), count)},
                 {"local_size", array(std::span(launch.local).first(launch.dimensions), count)},
                 {"local_size_assumed", flag(launch.local_is_assumed)},
                 {"groups", count(volume(launch.global) / volume(launch.local))},
                 {"sampled_groups", count(launch.groups)}});
}

value kernel_json(const kernel_report& kernel) {
  return object({{"name", text(kernel.name)},
                 {"launches", count(kernel.launches)},
                 {"ms", time_in_ms(kernel.seconds)},
                 {"complete", flag(kernel.is_complete)},
                 {"efficiency", number(kernel.efficiency())},
                 {"notes", array(kernel.notes, text)},
                 {"samples", array(kernel.samples, sample_json)},
                 {"accesses", array(kernel.accesses, access_json)}});
}

value command_json(const command_total& each) {
  if (each.kind == command_kind::transfer) {
    return object({{"kind", text(each.name)},
                   {"count", count(each.count)},
                   {"bytes", count(each.bytes)},
                   {"ms", time_in_ms(seconds_of(each))}});
  }
  return object({{"name", text(each.name)},
                 {"launches", count(each.count)},
                 {"ms", time_in_ms(seconds_of(each))}});
}

value commands_json(std::vector<command_total> commands, command_kind kind) {
  std::erase_if(commands, [&](const command_total& each) { return each.kind != kind; });
  return array(commands, command_json);
}

value candidate_json(const timed_layout& each) {
  return object({{"layout", text(each.layout)},
                 {"ms", number(seconds_of(each) * 1e3)},
                 {"noise_ms", number(static_cast<double>(each.noise) * 1e-6)}});
}

value tuning_json(const record_tuning& each) {
  return object(
      {{"record", text(each.record)},
       {"best", each.candidates.empty() ? value{"null"} : text(each.candidates[each.best].layout)},
       {"speedup", number(each.speedup())},
       {"record_traits", text(each.traits)},
       {"device", text(each.device)},
       {"kernels", array(each.kernels, text)},
       {"ms_in_run", time_in_ms(static_cast<double>(each.nanoseconds_in_run) * 1e-9)},
       {"notes", array(each.notes, text)},
       {"candidates", array(each.candidates, candidate_json)}});
}

value advice_json(const advice& each) {
  return object({{"record", text(each.record)},
                 {"kernels", array(each.kernels, text)},
                 {"actions", array(each.actions, text)},
                 {"summary", text(each.summary)},
                 {"detail", text(each.detail)},
                 {"layout", text(each.layout)},
                 {"record_traits", text(each.traits)},
                 {"bytes_moved", whole(each.bytes_now)},
                 {"bytes_saved", whole(each.bytes_saved)}});
}

}  // namespace

std::string as_json(const report& all) {
  return object({{"version", count(1)},
                 {"devices", array(all.devices, text)},
                 {"warp", count(all.hardware.warp)},
                 {"sector", count(all.hardware.sector)},
                 {"notes", array(all.notes, text)},
                 {"run_ms", time_in_ms(all.times.seconds)},
                 {"kernel_ms", time_in_ms(all.times.kernel_seconds())},
                 {"kernels", array(all.kernels, kernel_json)},
                 {"internal_kernels",
                  commands_json(all.times.commands, command_kind::internal_kernel)},
                 {"transfers", commands_json(all.times.commands, command_kind::transfer)},
                 {"advice", array(all.advised, advice_json)},
                 {"tuning", array(all.tuning, tuning_json)},
                 {"tuning_notes", array(all.tuning_notes, text)}})
             .text +
         '\n';
}

}  // namespace clsoa::profiler
