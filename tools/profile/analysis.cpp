#include "analysis.hpp"

#include "advice.hpp"
#include "profile/serialization.hpp"
#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::profiler {
namespace {

std::string fields_of(const observed_parameter& parameter, const warp_access& access) {
  std::vector<field_piece> pieces;
  find_pieces(parameter, access.lanes[0].offset, access.size, pieces);
  std::vector<std::string> paths;
  for (const field_piece& each : pieces) {
    const std::string& path = parameter.pointee.fields[each.field].path;
    if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  return join(paths, ", ");
}

void add_notes(const sample& taken, kernel_report& kernel) {
  const observation& seen = taken.seen;
  if (!taken.failure.empty()) kernel.notes.insert(concat("Not analysed: ", trimmed(taken.failure)));
  if (!seen.first_error.empty()) {
    const std::string message(trimmed(seen.first_error));
    // Its later lines quote the wrong source, except for the second of a fatal error.
    const std::size_t skipped = message.starts_with("OCLGRIND FATAL") ? message.find('\n') + 1 : 0;
    const std::string line = message.substr(skipped, message.find('\n', skipped) - skipped);
    kernel.notes.insert("Oclgrind found an error: " + line.substr(0, line.find(" at ")));
  } else if (seen.cut_short) {
    kernel.notes.insert(
        concat("A work-group ran too long to simulate, so ",
               seen.reached_end ? "only a part of it is counted"
                                : "the kernel's later lines were not reached",
               ". It may wait for another group; otherwise a larger --groups allows more time."));
  }
  std::vector<std::string> constants;
  for (const observed_parameter& each : seen.parameters) {
    if (each.is_constant) constants.push_back(each.name);
  }
  if (!constants.empty()) {
    kernel.notes.insert(concat("Reads through constant pointers (", join(constants, ", "),
                               ") are not counted, since they have a cache of their own."));
  }
  if (volume(seen.local) == 1 && volume(seen.global) > 1) {
    kernel.notes.insert("Its work-groups have one work-item each, so nothing can coalesce.");
  }
}

}  // namespace

analysis::kernel_totals& analysis::kernel_of(const sample& taken) {
  std::string program;
  encode(program, taken.program);
  const auto [at, is_new] =
      kernel_index_.try_emplace({taken.seen.kernel, std::move(program)}, kernels_.size());
  if (is_new) {
    kernel_report& made = kernels_.emplace_back().summary;
    made.name = taken.seen.kernel;
    made.sources = std::make_shared<source_lines>(taken.program);
  }
  return kernels_[at->second];
}

void analysis::add(const sample& taken) {
  const observation& seen = taken.seen;
  kernel_totals& kernel = kernel_of(taken);
  devices_.insert(taken.device);
  kernel.summary.launches += taken.work.launches;
  kernel.summary.seconds += taken.seconds;
  add_notes(taken, kernel.summary);
  if (!seen.reached_end) kernel.summary.is_complete = false;
  if (seen.cut_short) kernel.summary.is_cut_off = true;
  if (seen.sampled_items == 0) return;
  kernel.summary.samples.push_back({taken.ordinal, seen.dimensions, seen.global, seen.local,
                                    seen.local_is_assumed, seen.sampled_groups});

  const double weight =
      static_cast<double>(taken.work.work_items) / static_cast<double>(seen.sampled_items);
  // The fields follow from the rest, and from where the access begins within a record.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint64_t>, access_tally*>
      known;
  for (const warp_access& access : seen.accesses) {
    const observed_parameter& parameter = seen.parameters[access.parameter];
    const std::size_t stride = parameter.pointee.name.empty() || parameter.pointee.columns.empty()
                                   ? 1
                                   : parameter.pointee.columns[parameter.column].stride;
    access_tally*& tally =
        known[{access.site, access.parameter, access.size, access.lanes[0].offset % stride}];
    if (tally == nullptr) tally = &tally_of(kernel, seen, access);
    add_access(*tally, seen, access, weight);
  }
  add_traffic(traffic_, seen, weight, hardware_.sector);
}

analysis::access_tally& analysis::tally_of(kernel_totals& kernel, const observation& seen,
                                           const warp_access& access) {
  const access_site& site = seen.sites[access.site];
  const observed_parameter& parameter = seen.parameters[access.parameter];
  const source_lines& sources = *kernel.summary.sources;
  const access_key key{sources.file_of(site), site.line,      site.kind,
                       site.column,           parameter.name, fields_of(parameter, access)};
  const auto [at, is_new] = kernel.accesses.try_emplace(key);
  if (is_new) {
    access_report& made = at->second.totals;
    std::tie(made.file, made.line, made.kind, made.column, made.parameter, made.field) = key;
    const source_lines::numbered_lines& lines = sources.lines(made.file);
    if (const auto text = lines.find(made.line); text != lines.end())
      made.source = trimmed(text->second);
  }
  return at->second;
}

void analysis::add_access(access_tally& tally, const observation& seen, const warp_access& access,
                          double weight) const {
  const access_cost cost = cost_of(access, seen, hardware_.sector);
  const auto scaled = [&](std::size_t count) { return weight * static_cast<double>(count); };
  access_report& totals = tally.totals;
  totals.sampled_requests += cost.requests;
  totals.requests += scaled(cost.requests);
  totals.lanes += scaled(cost.requests * access.lanes.size());
  totals.sectors += scaled(cost.sectors);
  totals.bytes_used += scaled(cost.bytes_used);
  totals.bytes_moved += scaled(cost.bytes_moved);

  // A lane or two show no pattern, so each access votes with its pairs of neighbours. Two that are
  // far apart have a stride only by accident.
  pattern shown = classify(access, hardware_.sector);
  if (shown.kind == pattern_kind::strided && access.lanes.size() == 2 && hardware_.warp > 2)
    shown = {pattern_kind::scattered};
  pattern_share& share = tally.patterns[shown];
  share.accesses += scaled(access.lanes.size() - 1);
  if (access.lanes.size() > share.example.lanes.size()) {
    share.example = access;
    share.example_use = bytes_used(access, seen.parameters[access.parameter]);
  }
}

report analysis::result() const {
  report all;
  all.hardware = hardware_;
  all.devices = devices_;
  for (const kernel_totals& kernel : kernels_) {
    kernel_report& made = all.kernels.emplace_back(kernel.summary);
    std::ranges::sort(made.samples, {}, &sampled_launch::ordinal);
    for (const auto& [key, tally] : kernel.accesses) {
      const auto& [usual, share] = *std::ranges::max_element(
          tally.patterns, {}, [](const auto& each) { return each.second.accesses; });
      access_report& access = made.accesses.emplace_back(tally.totals);
      access.usual = usual;
      access.example = share.example;
      access.example_use = share.example_use;
    }
  }
  all.advised = advise(traffic_, hardware_.sector);
  for (advice& each : all.advised) {
    const auto is_partly_seen = [&](const kernel_report& kernel) {
      return each.kernels.contains(kernel.name) && (kernel.is_cut_off || !kernel.is_complete);
    };
    if (std::ranges::any_of(all.kernels, is_partly_seen))
      each.detail.insert(0, "Only a part of its accesses was simulated. ");
  }
  return all;
}

}  // namespace clsoa::profiler
