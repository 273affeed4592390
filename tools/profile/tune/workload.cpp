#include "tune/workload.hpp"

#include "profile/format.hpp"
#include "profile/serialization.hpp"
#include "schema/text.hpp"

#include <algorithm>
#include <iterator>
#include <map>

namespace clsoa::profiler {
namespace {

/// By name and program, so the processes of one run count together.
using saved_kernels = std::map<std::pair<std::string, std::string>, std::vector<saved_launch>>;

saved_kernels group_by_kernel(std::span<const capture> files, std::span<const std::string> wanted) {
  saved_kernels kernels;
  for (const capture& file : files) {
    for (std::size_t index = 0; index < file.launches.size(); ++index) {
      const captured_launch& launch = file.launches[index];
      const represented_work& work = file.totals.work[index];
      if (work.launches == 0 || work.work_items == 0 ||
          (!wanted.empty() && std::ranges::count(wanted, launch.kernel) == 0))
        continue;
      kernels[{launch.kernel, encoded(file.programs[launch.program])}].push_back(
          saved_launch_at(file, index));
    }
  }
  return kernels;
}

std::vector<const macro_record*> macro_records_in(std::span<const capture> files) {
  std::vector<const macro_record*> known;
  for (const capture& file : files) {
    for (std::size_t index = 0; index < file.launches.size(); ++index) {
      const std::vector<record_layout>& records = file.launches[index].records;
      for (std::size_t at = 0; at < records.size(); ++at) {
        const macro_record* record = macro_record_of(records[at], file.details[index].records[at]);
        if (record != nullptr && std::ranges::count(known, record) == 0) known.push_back(record);
      }
    }
  }
  return known;
}

bool lacks_members(const capture& file) {
  return file.version == 1 && std::ranges::any_of(file.launches, [](const captured_launch& each) {
           return std::ranges::any_of(
               each.records, [](const record_layout& record) { return !record.name.empty(); });
         });
}

bool has_a_choice(const schema& type) {
  return type.fields.size() > 1 || (type.fields.size() == 1 && (type.fields[0].elements > 1 ||
                                                                type.fields[0].type.lanes == 3));
}

/// A camera or a set of parameters has no neighbours to be laid out with.
bool is_single_struct(const record_workload& record) {
  return std::ranges::none_of(record.launches, [&](const weighted_launch* each) {
    return std::ranges::any_of(each->launch.inputs, [&](const launch_input& input) {
      return input.type == record.type && input.records > 1;
    });
  });
}

void add_to_records(const weighted_launch& each, std::vector<record_workload>& records) {
  for (const launch_input& input : each.launch.inputs) {
    if (input.ran == nullptr || !has_a_choice(*input.type)) continue;
    auto record = std::ranges::find(records, input.type, &record_workload::type);
    if (record == records.end())
      record = records.insert(record, {input.type_name, input.type, input.macro, {}, {}});
    if (std::ranges::count(record->launches, &each) == 0) record->launches.push_back(&each);
  }
}

}  // namespace

double record_workload::seconds() const {
  double sum = 0;
  for (const weighted_launch* each : launches) sum += each->weight.seconds;
  return sum;
}

workload choose_workload(std::span<const capture> files, std::span<const std::string> kernels,
                         replay_device& device) {
  workload result;
  const std::vector<const macro_record*> known = macro_records_in(files);
  for (const auto& [key, saved] : group_by_kernel(files, kernels)) {
    try {
      std::vector<weighted_launch> recovered;
      for (const saved_launch& each : launches_to_replay(saved))
        recovered.push_back({recover_launch(*each.file, each.index, device, known), each.weight});
      std::ranges::move(recovered, std::back_inserter(result.launches));
    } catch (const error& failure) {
      result.notes.push_back(
          concat("Kernel ", key.first, " is not tuned: ", message_of(failure), '.'));
    }
  }
  if (std::ranges::any_of(files, lacks_members))
    result.notes.emplace_back(
        "A capture of format 1 does not describe the records of macro kernels, so those are not "
        "tuned.");
  std::ranges::stable_sort(result.launches, std::greater<>(),
                           [](const weighted_launch& each) { return each.weight.seconds; });
  for (const weighted_launch& each : result.launches) add_to_records(each, result.records);
  for (const weighted_launch& each : result.launches) {
    for (const auto& [macro, column] : each.launch.lone_columns) {
      const auto record = std::ranges::find(result.records, macro, &record_workload::macro);
      if (record != result.records.end()) record->lone_columns.insert(column);
    }
  }
  std::erase_if(result.records, is_single_struct);
  std::ranges::stable_sort(result.records, std::greater<>(), &record_workload::seconds);
  return result;
}

}  // namespace clsoa::profiler
