#include "launch/kernel_translation.hpp"

#include "runtime/compiler.hpp"
#include "runtime/trace.hpp"
#include "schema/text.hpp"
#include "source/build_options.hpp"
#include "translate/translate.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

namespace clsoa::detail {
namespace {

/// The original's slots, with the indices that their parameters have in the translation.
std::vector<argument_slot> renumbered(std::vector<argument_slot> slots,
                                      std::span<const column_argument> arguments,
                                      std::span<const translated_parameter> parameters) {
  for (const column_argument& each : arguments) {
    slots[each.slot].translated = translated_records{each.columns->for_container};
  }
  for (argument_slot& slot : slots) {
    const cl_uint original = slot.first;
    if (slot.translated) slot.is_constant = false;
    for (cl_uint index = 0; index < parameters.size(); ++index) {
      const translated_parameter& each = parameters[index];
      if (each.index != original) continue;
      if (!slot.translated) {
        slot.first = index;
      } else if (each.kind == parameter_role::pitch) {
        slot.translated->pitches.push_back(index);
      } else {
        const access_mode mode = each.writes ? access_mode::write : access_mode::read;
        slot.translated->columns.push_back({index, {each.column, mode}});
      }
    }
    if (!slot.translated) continue;
    slot.count =
        static_cast<cl_uint>(slot.translated->columns.size() + slot.translated->pitches.size());
    slot.pointers = slot.translated->columns.size();
  }
  return slots;
}

/// Such a store passes through a private struct, whose padding the compiler may leave undefined.
bool stores_member_in_padding(const column_argument& records, cl_uint index,
                              std::span<const translated_parameter> parameters) {
  const std::size_t padding = records.columns->for_kernel->base->columns.size();
  return records.columns->has_member_in_padding &&
         std::ranges::any_of(parameters, [&](const translated_parameter& each) {
           return each.index == index && each.writes && each.column == padding;
         });
}

/// Why the driver might get the translation wrong; nothing if it has no such fault.
std::string_view driver_risk(const capabilities& caps, const built_kernel& original,
                             std::span<const column_argument> arguments,
                             const translated_kernel& text) {
  if (caps.is_rusticl && text.copies_structs)
    return "it copies whole structs, which this driver gets wrong";
  if (!caps.may_miscopy_structs) return {};
  if (text.stores_after_pointer_loop) {
    return "it stores whole structs, and this driver may miss what a moving pointer wrote to them";
  }
  const auto is_at_risk = [&](const column_argument& each) {
    return stores_member_in_padding(each, original.slots()[each.slot].first, text.parameters);
  };
  if (std::ranges::none_of(arguments, is_at_risk)) return {};
  return "it stores whole structs, and this driver may drop the host's member in their padding";
}

std::string first_error_in(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error") != std::string::npos) return line;
  }
  return "the compiler gives no reason";
}

}  // namespace

kernel_translation translate_and_build(const program_state& program, const built_kernel& original,
                                       std::span<const column_argument> arguments) {
  const std::string& name = original.arguments().name();
  std::vector<record_parameter> records;
  for (const column_argument& each : arguments) {
    records.push_back(
        {original.slots()[each.slot].first, each.columns->for_kernel, each.first_slot});
  }
  auto outcome = translate(*program.declarations(), name, records);
  if (const auto* const fault = std::get_if<source::diagnostic>(&outcome)) {
    return {nullptr, {}, fault->text()};
  }
  translated_kernel& text = std::get<translated_kernel>(outcome);
  const std::string_view risk = driver_risk(program.owner()->caps(), original, arguments, text);
  if (!risk.empty()) return {nullptr, {}, std::string(risk)};

  // A write that the translator missed is an error only while warnings are on.
  const compilation built =
      compile(*program.owner(), text.source, source::with_warnings(program.options()));
  if (built.status == CL_BUILD_PROGRAM_FAILURE) {
    return {nullptr, {}, "its translation does not compile: " + first_error_in(built.log), true};
  }
  check(built.status, "building a translated kernel");
  try {
    auto kernel =
        std::make_unique<built_kernel>(program, create_kernel(built.program.get(), name), name,
                                       renumbered(original.slots(), arguments, text.parameters));
    if (kernel->largest_group() < original.largest_group()) {
      return {nullptr, {}, "its translation would need smaller work-groups"};
    }
    if (tracer* trace = tracing())
      trace->translated({kernel->get(), program.get(), records, text.parameters});
    return {std::move(kernel), std::move(text.source), {}};
  } catch (const error& failure) {
    if (failure.status() != CL_SUCCESS) throw;
    return {nullptr, {}, "its columns would be more parameters than the device takes"};
  }
}

}  // namespace clsoa::detail
