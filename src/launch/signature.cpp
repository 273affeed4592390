#include "launch/signature.hpp"

#include "codegen/parameters.hpp"
#include "runtime/status.hpp"
#include "schema/text.hpp"

namespace clsoa::detail {
namespace {

template <class T>
T ask(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what) {
  return query<T>(clGetKernelArgInfo, kernel, index, what);
}

port read_parameter(cl_kernel kernel, cl_uint index) {
  port result;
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
    result.kind = port_kind::image;
  } else if (result.type_name == "sampler_t") {
    result.kind = port_kind::sampler;
  } else if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    result.kind = port_kind::value;
  } else {
    result.kind = space == CL_KERNEL_ARG_ADDRESS_LOCAL ? port_kind::local : port_kind::pointer;
    result.type_name.erase(result.type_name.find_last_not_of("* ") + 1);
    result.is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    result.read_only = result.is_constant || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    result.is_restrict = (qualifiers & CL_KERNEL_ARG_TYPE_RESTRICT) != 0;
  }
  result.pointers = result.kind == port_kind::value ? 0 : 1;
  if (result.type_name.starts_with("unsigned ")) result.type_name.replace(0, 9, "u");
  result.value = parse_device_name(result.type_name);
  return result;
}

}  // namespace

std::string port::expectation() const {
  switch (kind) {
    case port_kind::view:
      return "records of " + type_name;
    case port_kind::block:
      return "a block of " + type_name;
    case port_kind::pointer:
      return concat("a buffer or column of ", type_name);
    case port_kind::local:
      return "cl::Local(bytes)";
    default:
      return "a value of " + type_name;
  }
}

std::optional<std::vector<port>> read_signature(cl_kernel kernel) {
  const auto count = query<cl_uint>(clGetKernelInfo, kernel, cl_kernel_info{CL_KERNEL_NUM_ARGS});
  std::size_t size = 0;
  if (count > 0 && clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, nullptr, &size) ==
                       CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
    return std::nullopt;
  }

  std::vector<port> ports;
  std::optional<parameter_group> group;
  for (cl_uint index = 0; index < count; ++index) {
    port next = read_parameter(kernel, index);
    if (group && group->includes(next.name)) {
      ++ports.back().count;
      ports.back().pointers += next.pointers;
      ports.back().read_only = next.read_only;  // A view ends in a column, and all are alike.
      continue;
    }
    group = parse_parameter_group(next.name);
    if (group) {
      next.kind = group->is_block ? port_kind::block : port_kind::view;
      next.name = group->name;
      next.type_name = group->type_name;
      next.fingerprint = group->fingerprint;
      next.value.reset();
    }
    ports.push_back(std::move(next));
  }
  return ports;
}

}  // namespace clsoa::detail
