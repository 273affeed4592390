#include "launch/signature.hpp"

#include "codegen/parameters.hpp"
#include "runtime/build_options.hpp"
#include "runtime/status.hpp"
#include "schema/text.hpp"

#include <algorithm>

namespace clsoa::detail {
namespace {

template <class T>
T ask(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what) {
  return query<T>(clGetKernelArgInfo, kernel, index, what);
}

argument_slot read_parameter(cl_kernel kernel, cl_uint index) {
  argument_slot result;
  result.first = index;
  result.name = ask<std::string>(kernel, index, CL_KERNEL_ARG_NAME);
  result.type_name = ask<std::string>(kernel, index, CL_KERNEL_ARG_TYPE_NAME);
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
  } else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    result.kind = slot_kind::value;
  } else {
    result.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? slot_kind::local : slot_kind::pointer;
    result.type_name.erase(result.type_name.find_last_not_of("* ") + 1);
    result.is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    result.read_only = result.is_constant || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    result.declared_const = result.read_only;
    result.is_restrict = (qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT) != 0;
  }
  result.pointers = result.kind == slot_kind::value ? 0 : 1;
  if (result.type_name.starts_with("unsigned ")) result.type_name.replace(0, 9, "u");
  result.value = parse_device_name(result.type_name);
  return result;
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
  cl_uint count = 0;
  const cl_int status =
      clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof(count), &count, nullptr);
  // Intel's CPU runtime answers nothing about a program once only its kernels hold it.
  if (status == CL_INVALID_PROGRAM) return true;
  check(status, "querying the driver");
  std::vector<cl_device_id> devices(count);
  check(clGetProgramInfo(program, CL_PROGRAM_DEVICES, devices.size() * sizeof(cl_device_id),
                         devices.data(), nullptr),
        "querying the driver");
  return std::ranges::any_of(devices, [&](cl_device_id device) {
    return suppresses_warnings(query<std::string>(clGetProgramBuildInfo, program, device,
                                                  cl_program_build_info{CL_PROGRAM_BUILD_OPTIONS}));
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
      return "cl::Local(bytes)";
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

  std::vector<argument_slot> slots;
  std::optional<parameter_group> group;
  for (cl_uint index = 0; index < count; ++index) {
    argument_slot next = read_parameter(kernel, index);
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
  if (are_placeholders(slots)) return std::nullopt;
  if (may_be_built_without_warnings(kernel)) {
    for (argument_slot& each : slots) each.distrust_const();
  }
  return slots;
}

}  // namespace clsoa::detail
