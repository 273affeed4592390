#include "launch/parameter_types.hpp"

#include "runtime/compiler.hpp"
#include "schema/text.hpp"
#include "source/declared_schema.hpp"

#include <algorithm>
#include <vector>

namespace clsoa::detail {
namespace {

std::vector<std::uint64_t> run_probe(const runtime& owner, std::string_view text,
                                     const std::string& options, std::string_view name,
                                     std::size_t count) {
  // The first build has reported the warnings, and -Werror must not fail the probe.
  const handle<cl_program> program =
      compile(owner, std::string(text), options + " -w")
          .take("a probe of the kernels' types", [](const std::string& log) { return '\n' + log; });
  library_kernel kernel(owner, program.get(), std::string(name));
  std::vector<std::uint64_t> values(std::max<std::size_t>(count, 1));
  const std::span bytes = std::as_writable_bytes(std::span(values));
  const memory buffer = create("creating a buffer", clCreateBuffer, owner.context(),
                               cl_mem_flags{CL_MEM_WRITE_ONLY}, bytes.size(), nullptr);
  // A queue of its own keeps the probe from waiting for the program's work.
  const command_stream stream(owner.context(), owner.device());
  cl_mem raw = buffer.get();
  const argument_bytes argument(raw);
  kernel.run(stream, 1, 1, {&argument, 1});
  stream.read_now(raw, 0, bytes);
  stream.confirm(0);
  return values;
}

bool has_named_type(const argument_slot& slot) {
  const bool has_type = slot.kind == slot_kind::value || slot.kind == slot_kind::pointer ||
                        slot.kind == slot_kind::local;
  return has_type && !slot.value && slot.type_name != "void";
}

void take_declaration(argument_slot& slot, const source::data_type& type) {
  if (type.kind == source::type_kind::value) {
    slot.value = type.value;
  } else if (type.size > 0) {
    slot.declared = &source::declared_schema(type);
    slot.declared_members = &source::declared_schema(type, source::union_fields::each_member);
    slot.struct_size = type.size;
  }
}

/// For a type whose declaration could not be read.
void ask_driver_about(argument_slot& slot, source_reader& reader) {
  // Arrays and structs without a name are reported in forms that cannot be compiled.
  if (slot.type_name.empty() || slot.type_name.find_first_of("([,") != std::string::npos) return;
  if (!slot.type_name.starts_with("struct ") && !slot.type_name.starts_with("union ")) {
    const std::optional<value_type> value = reader.value_type_of(slot.type_name);
    slot.is_unresolved = !value && !slot.is_programs_own;
    if (value && value->lanes > 0) slot.value = value;
    if (!value || slot.value) return;
  }
  slot.struct_size = reader.size_of(slot.type_name).value_or(0);
}

}  // namespace

std::unique_ptr<source_reader> make_reader(const runtime& owner, const std::string& text,
                                           const std::string& options) {
  // Unless the options define the prelude's own switches, no driver does, which saves a probe.
  return std::make_unique<source_reader>(
      text, "-UCLSOA_NEVER_SYNCHRONIZES -UCLSOA_AVOID_COPIES " + options,
      [&owner, options](std::string_view probe, std::string_view name, std::size_t count) {
        return run_probe(owner, probe, options, name, count);
      },
      owner.caps().pointer_size * 8);
}

void resolve_types(source_reader* reader, const std::string& kernel,
                   std::span<argument_slot> slots) {
  if (std::ranges::none_of(slots, has_named_type)) return;
  const declared_kernel declared =
      reader != nullptr ? reader->kernel(kernel) : declared_kernel{{}, "the driver has no source"};
  const bool is_read = declared.parameters.size() == slots.back().first + slots.back().count;
  for (argument_slot& slot : slots) {
    if (!has_named_type(slot)) continue;
    const declared_parameter* const parameter =
        is_read ? &declared.parameters[slot.first] : nullptr;
    if (parameter != nullptr && parameter->type != nullptr) {
      take_declaration(slot, *parameter->type);
      continue;
    }
    slot.doubt = parameter != nullptr ? parameter->doubt
                 : declared.fault.empty()
                     ? "the source has other parameters than the driver reports"
                     : declared.fault;
    if (reader != nullptr) ask_driver_about(slot, *reader);
  }
}

}  // namespace clsoa::detail
