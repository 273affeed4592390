#include "launch/parameter_types.hpp"

#include "runtime/compiler.hpp"
#include "schema/schema.hpp"
#include "schema/text.hpp"

#include <array>
#include <sstream>
#include <vector>

namespace clsoa::detail {
namespace {

bool needs_probe(const argument_slot& target) {
  const std::string& name = target.type_name;
  // Arrays and structs without a name are reported in forms that cannot be compiled.
  if (target.value || name.empty() || name.find_first_of("([,") != name.npos) return false;
  if (target.kind == slot_kind::value) return true;
  return target.kind == slot_kind::pointer && name != "void" && !name.starts_with("struct ") &&
         !name.starts_with("union ");
}

std::vector<argument_slot> slots_of_all_kernels(cl_program program) {
  std::vector<argument_slot> all;
  std::istringstream names(
      query<std::string>(clGetProgramInfo, program, cl_program_info{CL_PROGRAM_KERNEL_NAMES}));
  for (std::string name; std::getline(names, name, ';');) {
    cl_int status = CL_SUCCESS;
    const handle kernel(clCreateKernel(program, name.c_str(), &status));
    // A kernel that the driver cannot use must not keep the others from running.
    if (status == CL_INVALID_KERNEL_NAME || status == CL_INVALID_KERNEL_DEFINITION) continue;
    check(status, concat("creating kernel ", in_quotes(name)));
    if (const auto slots = read_signature(kernel.get())) {
      all.insert(all.end(), slots->begin(), slots->end());
    }
  }
  return all;
}

}  // namespace

parameter_types::parameter_types(const runtime& owner, cl_program built, const std::string& source,
                                 const std::string& options,
                                 std::span<const prelude_type> records) {
  for (const prelude_type& each : records) {
    if (each.type->handles.empty()) known_.try_emplace(each.type->root.type_name);
  }
  std::map<std::string, bool> is_passed_by_value;
  for (const argument_slot& each : slots_of_all_kernels(built)) {
    const bool by_value = each.kind == slot_kind::value;
    if (!needs_probe(each) || (!by_value && known_.contains(each.type_name))) continue;
    is_passed_by_value[each.type_name] |= by_value;
  }
  if (is_passed_by_value.empty()) return;

  std::vector<probed_name> names;
  names.reserve(is_passed_by_value.size());
  for (const auto& [name, by_value] : is_passed_by_value) {
    names.push_back({name, by_value});
    known_.erase(name);
  }
  // The first build has reported the warnings, and -Werror must not fail the probe.
  const compilation probe = compile(owner, source + type_probe_source(names), options + " -w");
  if (probe.status == CL_BUILD_PROGRAM_FAILURE) {
    failure_ = "clsoa could not find out what the kernels' typedefs stand for:\n" + probe.log;
    return;
  }
  check(probe.status, "building a probe for the kernels' typedefs");
  for (std::size_t index = 0; index < names.size(); ++index) {
    const handle<cl_kernel> kernel = create("creating a kernel", clCreateKernel,
                                            probe.program.get(), type_probe_name(index).c_str());
    const auto answer = query<std::array<std::size_t, 3>>(
        clGetKernelWorkGroupInfo, kernel.get(), owner.device(),
        cl_kernel_work_group_info{CL_KERNEL_COMPILE_WORK_GROUP_SIZE});
    if (answer[0] > 0) known_[names[index].name] = decode_type_probe(answer);
  }
}

void parameter_types::resolve(argument_slot& target) const {
  if (!needs_probe(target)) return;
  const auto found = known_.find(target.type_name);
  target.is_unresolved = found == known_.end();
  if (target.is_unresolved) return;
  target.value = found->second.value;
  target.struct_size = found->second.size;
}

}  // namespace clsoa::detail
