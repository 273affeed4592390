#include "launch/signature.hpp"

#include "codegen/parameters.hpp"
#include "runtime/status.hpp"
#include "schema/text.hpp"
#include "source/build_options.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

template <class T>
T ask(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what) {
  return query<T>(clGetKernelArgInfo, kernel, index, what);
}

/// One parameter, as the driver or the source describes it.
struct parameter_facts {
  std::string name;
  std::string type_name;
  slot_kind kind = slot_kind::value;
  bool is_constant = false;
  bool is_const = false;
  bool is_restrict = false;
};

parameter_facts ask_driver(cl_kernel kernel, cl_uint index) {
  parameter_facts result{ask<std::string>(kernel, index, CL_KERNEL_ARG_NAME),
                         ask<std::string>(kernel, index, CL_KERNEL_ARG_TYPE_NAME)};
  const auto space =
      ask<cl_kernel_arg_address_qualifier>(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const auto qualifiers =
      ask<cl_kernel_arg_type_qualifier>(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  const auto access =
      ask<cl_kernel_arg_access_qualifier>(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);

  if (access != CL_KERNEL_ARG_ACCESS_NONE) {
    result.kind = slot_kind::image;
  } else if (result.type_name == "sampler_t") {
    result.kind = slot_kind::sampler;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    result.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? slot_kind::local : slot_kind::pointer;
    result.type_name.erase(result.type_name.find_last_not_of("* ") + 1);
    result.is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    result.is_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    result.is_restrict = (qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT) != 0;
  }
  return result;
}

parameter_facts facts_of(const declared_parameter& declared) {
  parameter_facts result{std::string(declared.name), std::string(declared.type_name)};
  const source::type_qualifiers& qualifiers = declared.qualifiers;
  if (declared.is_pointer) {
    const bool is_local = qualifiers.space == source::address_space::local;
    result.kind = is_local ? slot_kind::local : slot_kind::pointer;
    result.is_constant = qualifiers.space == source::address_space::constant;
    result.is_const = qualifiers.is_const;
    result.is_restrict = qualifiers.is_restrict;
  } else if (declared.type == nullptr) {
    result.kind = slot_kind::unknown;  // It may be an image or a sampler.
  }
  return result;
}

argument_slot slot_for(parameter_facts facts, cl_uint index) {
  argument_slot result;
  result.kind = facts.kind;
  result.first = index;
  result.name = std::move(facts.name);
  result.type_name = std::move(facts.type_name);
  if (result.type_name.starts_with("unsigned ")) result.type_name.replace(0, 9, "u");
  result.value = parse_device_name(result.type_name);
  result.is_constant = facts.is_constant;
  result.declared_const = result.read_only = facts.is_constant || facts.is_const;
  result.is_restrict = facts.is_restrict;
  result.pointers = result.kind == slot_kind::value ? 0 : 1;
  return result;
}

/// The parameters of one SOA_PARAMS or SOA_BLOCK_PARAMS become one slot.
std::vector<argument_slot> slots_for(std::vector<parameter_facts> parameters) {
  std::vector<argument_slot> slots;
  std::optional<parameter_group> group;
  for (cl_uint index = 0; index < parameters.size(); ++index) {
    argument_slot next = slot_for(std::move(parameters[index]), index);
    if (group && group->includes(next.name)) {
      ++slots.back().count;
      slots.back().pointers += next.pointers;
      slots.back().read_only = next.read_only;  // A view ends in a column, and all are alike.
      slots.back().declared_const = next.declared_const;
      continue;
    }
    group = parse_parameter_group(next.name);
    if (group) {
      next.kind = group->is_block ? slot_kind::block : slot_kind::view;
      next.name = group->name;
      next.type_name = group->type_name;
      next.fingerprint = group->fingerprint;
      next.value.reset();
    }
    slots.push_back(std::move(next));
  }
  return slots;
}

/// Some drivers answer with these instead of saying that they have no information.
bool are_placeholders(const std::vector<argument_slot>& slots) {
  const auto is_unnamed = [](const argument_slot& each) { return each.name.empty(); };
  const auto is_opaque = [](const argument_slot& each) {
    return each.name.starts_with("__opaque") || each.type_name.starts_with("__opaque") ||
           (each.type_name.empty() && !each.name.empty());
  };
  // A source may leave an unused parameter without a name.
  const bool has_pointer =
      std::ranges::any_of(slots, [](const argument_slot& each) { return each.pointers > 0; });
  return std::ranges::any_of(slots, is_opaque) ||
         (std::ranges::all_of(slots, is_unnamed) && (has_pointer || slots.size() > 1));
}

bool may_be_built_without_warnings(cl_kernel kernel) {
  auto* program = query<cl_program>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_PROGRAM});
  const std::vector<cl_device_id> devices = devices_of(program);
  if (devices.empty()) return true;
  return std::ranges::any_of(devices, [&](cl_device_id device) {
    return source::suppresses_warnings(query<std::string>(
        clGetProgramBuildInfo, program, device, cl_program_build_info{CL_PROGRAM_BUILD_OPTIONS}));
  });
}

}  // namespace

std::string argument_slot::expectation() const {
  switch (kind) {
    case slot_kind::view:
      return "records of " + type_name;
    case slot_kind::block:
      return "a block of " + type_name;
    case slot_kind::pointer:
      return concat("a buffer or column of ", type_name);
    case slot_kind::local:
      return "clsoa::local<T>(count) or cl::Local(bytes)";
    default:
      return "a value of " + type_name;
  }
}

std::optional<std::vector<argument_slot>> read_signature(cl_kernel kernel) {
  const auto count = query<cl_uint>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_NUM_ARGS});
  std::size_t size = 0;
  if (count > 0 && clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size) ==
                       CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
    return std::nullopt;
  }

  std::vector<parameter_facts> parameters;
  for (cl_uint index = 0; index < count; ++index) parameters.push_back(ask_driver(kernel, index));
  std::vector<argument_slot> slots = slots_for(std::move(parameters));
  if (are_placeholders(slots)) return std::nullopt;
  if (may_be_built_without_warnings(kernel)) {
    for (argument_slot& each : slots) each.distrust_const();
  }
  return slots;
}

std::vector<argument_slot> signature_from(const declared_kernel& kernel) {
  std::vector<parameter_facts> parameters(kernel.parameters.size());
  std::ranges::transform(kernel.parameters, parameters.begin(), facts_of);
  std::vector<argument_slot> slots = slots_for(std::move(parameters));
  for (argument_slot& each : slots) each.distrust_const();
  return slots;
}

std::vector<cl_device_id> devices_of(cl_program program) {
  cl_uint count = 0;
  const cl_int status =
      clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof(count), &count, nullptr);
  // Intel's CPU runtime answers nothing about a program once only its kernels hold it.
  if (status == CL_INVALID_PROGRAM) return {};
  check(status, "querying the driver");
  std::vector<cl_device_id> devices(count);
  check(clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof(cl_device_id),
                         devices.data(), nullptr),
        "querying the driver");
  return devices;
}

}  // namespace clsoa::detail
