// What a kernel does with each of its pointers to records, and whether columns would help it.

#include "schema/text.hpp"
#include "source/declared_schema.hpp"
#include "translate/index_patterns.hpp"
#include "translate/translate.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace clsoa::detail {
namespace translation {
namespace {

/// Below this size, a sweep that uses every field is as fast over structs as over columns.
constexpr std::size_t large_record = 64;

/// Returns whether the kernel copies whole records.
bool note_fields(const traced_function& kernel, const schema& record, pointer_use& use) {
  // A kernel may copy a large struct in many places, and its fields are gone through only once.
  std::map<const record_part*, std::pair<bool, bool>> parts;
  bool copies_records = false;
  for (const traced_function* const each : with_callees(kernel)) {
    for (const reference& access : each->references) {
      if (!access.reads && !access.writes) continue;
      copies_records = copies_records || access.to.is_record();
      const record_part* part = access.scalars > 0 ? access.first_scalar : access.to.part;
      for (std::size_t left = std::max<std::size_t>(access.scalars, 1); left > 0; --left) {
        parts[part].first |= access.reads;
        parts[part].second |= access.writes;
        part = part->next_scalar;
      }
    }
  }
  const std::span<const field> fields = record.fields;
  for (const auto& [part, access] : parts) {
    for (const field* const leaf : part->contents) {
      const bool is_padding = std::less()(leaf, fields.data()) || std::less()(&fields.back(), leaf);
      if (is_padding) continue;
      if (access.first) use.reads[leaf - fields.data()] = true;
      if (access.second) use.writes[leaf - fields.data()] = use.may_write = true;
    }
  }
  return copies_records;
}

access_pattern pattern_of(const index_patterns& found) {
  if (found.sweeps + found.broadcasts + found.gathers != 1) return access_pattern::mixed;
  return found.sweeps       ? access_pattern::sweep
         : found.broadcasts ? access_pattern::broadcast
                            : access_pattern::gather;
}

struct choice {
  bool wants_columns = false;
  std::string why;
};

choice choose_for_sweep(const schema& record, const pointer_use& use, bool copies_records) {
  std::size_t all = 0, used = 0, written = 0;
  for (std::size_t index = 0; index < record.fields.size(); ++index) {
    const std::size_t bytes = record.fields[index].size * record.fields[index].elements;
    all += bytes;
    used += use.reads[index] || use.writes[index] ? bytes : 0;
    written += use.writes[index] ? bytes : 0;
  }
  const std::size_t size = record.record_size();
  if (record.fields.size() < 2) return {false, "the record has only one field"};
  if (copies_records) return {false, "the kernel copies whole records"};
  if (4 * used <= 3 * all) {
    return {true, concat("the kernel sweeps ", used, " of each record's ", size, " bytes")};
  }
  if (written > 0 && 4 * written <= 3 * all) {
    return {true, concat("the kernel sweeps the records, and writes ", written, " of each one's ",
                         size, " bytes")};
  }
  if (size >= large_record) {
    return {true, concat("the kernel sweeps records of ", size, " bytes field by field")};
  }
  return {false, "the kernel uses nearly all of each small record"};
}

choice choose(const source::parameter& declared, const pointer_use& use, bool copies_records) {
  if (use.obstacle) return {false, use.obstacle->text()};
  if (use.unproven_index) return {false, use.unproven_index->text()};
  if (use.pattern == access_pattern::unused) return {false, "the kernel uses no field"};
  if (declared.type->element.qualifiers.space == source::address_space::constant) {
    return {false, "the records are in constant memory"};
  }
  switch (use.pattern) {
    case access_pattern::sweep:
      return choose_for_sweep(source::declared_schema(*record_type_of(declared)), use,
                              copies_records);
    case access_pattern::broadcast:
      return {false, "neighbouring work-items take the same record"};
    case access_pattern::gather:
      return {false, "the kernel does not index the records by its global id"};
    default:
      return {false, "the kernel does not index the records by its global id alone"};
  }
}

/// Follows one of the kernel's pointers, as if what it points to were the records of a container.
const traced_function& trace_parameter(pointer_tracer& tracer, const source::function& kernel,
                                       std::size_t index) {
  const source::data_type& type = *kernel.type->parameters[index].type->element.base;
  pointer_targets arguments(kernel.type->parameters.size());
  arguments[index] = target{0, &tracer.program().record_of(type), &type};
  return tracer.trace(kernel, arguments);
}

class kernel_analysis {
 public:
  kernel_analysis(program_index& program, const source::function& kernel)
      : program_(program), kernel_(kernel) {}

  std::vector<pointer_use> uses() {
    std::vector<pointer_use> result;
    for (std::size_t index = 0; index < kernel_.type->parameters.size(); ++index) {
      if (record_type_of(kernel_.type->parameters[index]) != nullptr)
        result.push_back(use_of(index));
    }
    return result;
  }

 private:
  pointer_use use_of(std::size_t index) {
    const source::parameter& declared = kernel_.type->parameters[index];
    const schema& record = source::declared_schema(*record_type_of(declared));
    pointer_use use{.index = index, .pattern = access_pattern::mixed};
    pointer_tracer tracer(program_);
    const traced_function* traced = nullptr;
    try {
      traced = &trace_parameter(tracer, kernel_, index);
      use.obstacle = traced->obstacle;
      use.unproven_index = traced->unproven_index;
    } catch (const source::read_error& failure) {
      use.obstacle = failure.cause();
    }
    use.may_write = use.obstacle.has_value();
    use.reads.assign(record.fields.size(), use.may_write);
    use.writes = use.reads;
    bool copies_records = false;
    if (!use.obstacle) {
      copies_records = note_fields(*traced, record, use);
      const bool is_used = use.may_write || std::ranges::count(use.reads, true) > 0;
      use.pattern = is_used ? pattern_in(*traced) : access_pattern::unused;
    }
    choice made = choose(declared, use, copies_records);
    use.gains_from_columns = made.wants_columns;
    use.why = std::move(made.why);
    return use;
  }

  /// An index that cannot be followed is no obstacle to a translation.
  access_pattern pattern_in(const traced_function& traced) {
    try {
      return pattern_of(patterns_.find(traced));
    } catch (const source::read_error&) {
      return access_pattern::mixed;
    }
  }

  program_index& program_;
  const source::function& kernel_;
  pattern_finder patterns_{program_};
};

}  // namespace
}  // namespace translation

std::vector<pointer_use> analyse(const source::translation_unit& unit, std::string_view kernel) {
  const source::function* const defined = unit.find_kernel(kernel);
  if (defined == nullptr) return {};
  translation::program_index program(unit);
  return translation::kernel_analysis(program, *defined).uses();
}

std::map<std::string, std::vector<pointer_use>, std::less<>> analyse(
    translation::program_index& program) {
  std::map<std::string, std::vector<pointer_use>, std::less<>> result;
  for (const source::function& each : program.unit().functions) {
    if (!each.is_kernel || each.body.empty()) continue;
    result.try_emplace(std::string(each.name), translation::kernel_analysis(program, each).uses());
  }
  return result;
}

bool casts_const_away(translation::program_index& program, std::string_view kernel,
                      std::size_t index) {
  const source::function* const defined = program.unit().find_kernel(kernel);
  if (defined == nullptr || index >= defined->type->parameters.size()) return false;
  const source::qualified_type& pointer = defined->type->parameters[index].type;
  if (pointer->kind != source::type_kind::pointer || pointer->element->size == 0) return false;
  translation::pointer_tracer tracer(program);
  try {
    return std::ranges::any_of(with_callees(translation::trace_parameter(tracer, *defined, index)),
                               &translation::traced_function::casts_to_writable);
  } catch (const source::read_error&) {
    return true;
  }
}

}  // namespace clsoa::detail
