#include "codegen/source_reader.hpp"

#include "schema/text.hpp"
#include "source/condition.hpp"
#include "source/standalone_text.hpp"

#include <clsoa/error.hpp>

#include <utility>

namespace clsoa::detail {
namespace {

const source::qualified_type& pointee_or_value(const source::parameter& declared) {
  return declared.type->kind == source::type_kind::pointer ? declared.type->element : declared.type;
}

/// The specification fixes the size of `float4`, but not that of `size_t` or an enum.
bool has_standard_layout(const source::data_type& type) {
  return type.kind == source::type_kind::value && type.name == device_name(type.value);
}

bool needs_confirming(const source::qualified_type& type) {
  return type->is_complete && !type.spelling.empty() && !has_standard_layout(*type.base);
}

std::string why_undeclared(std::string_view name, const source::translation_unit& unit) {
  const source::diagnostic* const fault = unit.fault_near(name.substr(name.rfind(' ') + 1));
  return fault != nullptr ? fault->text() : concat("the source does not define ", in_quotes(name));
}

}  // namespace

source_reader::source_reader(std::string_view text, std::string_view options, probe_runner run,
                             std::size_t address_bits, const std::filesystem::path& folder)
    : files_(text, options, folder), run_(std::move(run)), address_bits_(address_bits) {
  // A reading brings the headers that macros name into the snapshot.
  if (!files_.is_complete()) source::read_translation_unit(files_, driver_, address_bits_);
}

declared_kernel source_reader::kernel(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const source::translation_unit* const unit = read();
  if (unit == nullptr) return {{}, std::get<source::diagnostic>(*reading_).text()};
  const source::function* const found = unit->find_kernel(name);
  if (found == nullptr) return {{}, why_undeclared(name, *unit)};

  declared_kernel result;
  for (const source::parameter& each : found->type->parameters) {
    const source::qualified_type& type = pointee_or_value(each);
    source::type_qualifiers qualifiers = type.qualifiers;
    qualifiers.is_restrict = each.type.qualifiers.is_restrict;
    const std::string doubt = doubt_about(type, *unit);
    result.parameters.push_back({each.name, each.type->kind == source::type_kind::pointer,
                                 qualifiers, type.spelling, doubt.empty() ? type.base : nullptr,
                                 doubt});
  }
  return result;
}

std::optional<std::size_t> source_reader::size_of(const std::string& type_name) {
  const std::scoped_lock lock(mutex_);
  if (!sizes_.contains(type_name)) {
    const auto values = run_after_source(size_probe(type_name));
    sizes_[type_name] = values ? std::optional<std::size_t>(values->front()) : std::nullopt;
  }
  return sizes_[type_name];
}

std::optional<value_type> source_reader::value_type_of(const std::string& type_name) {
  const std::scoped_lock lock(mutex_);
  if (!value_types_.contains(type_name)) {
    const auto values = run_after_source(value_type_probe(type_name));
    value_types_[type_name] = values ? std::optional(value_type_in(*values)) : std::nullopt;
  }
  return value_types_[type_name];
}

const source::translation_unit* source_reader::declarations() {
  const std::scoped_lock lock(mutex_);
  return read();
}

const source::translation_unit* source_reader::read() {
  // An answer raises new questions only where macros hide them, so a second probe is rare.
  constexpr int most_probes = 4;
  for (int probes = 0; !reading_; ++probes) {
    driver_.unanswered.clear();
    auto attempt = source::read_translation_unit(files_, driver_, address_bits_);
    if (driver_.unanswered.empty()) {
      reading_.emplace(std::move(attempt));
      break;
    }
    std::set<std::string> all = source::possible_questions(files_);
    all.insert(driver_.unanswered.begin(), driver_.unanswered.end());
    // A condition that the compiler never reaches may be one that it would reject.
    if (probes == most_probes || !(ask_about_macros(all) || ask_about_macros(driver_.unanswered))) {
      reading_.emplace(source::diagnostic{
          files_.main_text().path, 1,
          concat("the driver did not tell the value of ", *driver_.unanswered.begin())});
    }
  }
  return std::get_if<source::translation_unit>(&*reading_);
}

bool source_reader::ask_about_macros(const std::set<std::string>& questions) {
  const auto values = run_alone(macro_probe(questions));
  if (values) note_macro_answers(questions, *values, driver_);
  return values.has_value();
}

void source_reader::confirm_layouts(const source::translation_unit& unit) {
  layout_check check;
  std::map<std::string_view, std::size_t> size_indices;
  std::map<const source::data_type*, std::string> unconfirmed;
  for (const source::function& each : unit.functions) {
    if (!each.is_kernel) continue;
    for (const source::parameter& declared : each.type->parameters) {
      const source::qualified_type& type = pointee_or_value(declared);
      if (!needs_confirming(type)) continue;
      unconfirmed[type.base] = "the driver could not be asked about the layout";
      if (!size_indices.contains(type.spelling)) size_indices[type.spelling] = check.add(type);
    }
  }
  if (const auto values = run_after_source(check.probe(unit))) {
    for (const auto& [name, index] : size_indices) sizes_[std::string(name)] = (*values)[index];
    unconfirmed = check.differences(*values);
  }
  doubts_ = std::move(unconfirmed);
}

std::string source_reader::doubt_about(const source::qualified_type& type,
                                       const source::translation_unit& unit) {
  if (has_standard_layout(*type.base)) return {};
  if (type.spelling.empty()) return "the type has no name";
  if (type->name == "void") return "void has no layout";
  if (!type->is_complete) return why_undeclared(type->name, unit);
  if (!doubts_) confirm_layouts(unit);
  const auto found = doubts_->find(type.base);
  return found != doubts_->end() ? found->second : std::string();
}

std::optional<std::vector<std::uint64_t>> source_reader::run_alone(const source_probe& probe) {
  try {
    return run_(probe.text, source_probe_kernel, probe.count);
  } catch (const error& failure) {
    if (failure.status() != CL_BUILD_PROGRAM_FAILURE) throw;
    return std::nullopt;
  }
}

// The text as it was written makes the better check, since the driver then does the preprocessing.
// Once a file has changed, though, only the snapshot describes the program that was built.
std::optional<std::vector<std::uint64_t>> source_reader::run_after_source(source_probe probe) {
  if (files_.is_current()) {
    probe.text.insert(0, without_byte_order_mark(files_.main_text().text));
  } else if (const source::translation_unit* const unit = read()) {
    probe.text.insert(0, source::standalone_text(unit->text));
  } else {
    return std::nullopt;
  }
  return run_alone(probe);
}

}  // namespace clsoa::detail
