#include "runtime/compiler.hpp"

#include "runtime/trace.hpp"
#include "schema/text.hpp"

#include <utility>

namespace clsoa::detail {

std::string with_usual_options(const capabilities& caps, std::string_view options,
                               language version) {
  // PoCL would default to 3.0, and accept what other drivers do not.
  const bool asks_for_1_2 =
      version == language::version_1_2 && options.find("-cl-std=") == std::string::npos;
  return concat("-cl-kernel-arg-info", asks_for_1_2 ? " -cl-std=CL1.2" : "",
                caps.is_rusticl ? " -DCLSOA_AVOID_COPIES" : "",
                caps.is_simulator ? " -DCLSOA_IN_OCLGRIND" : "", options.empty() ? "" : " ",
                options);
}

compilation compile(const runtime& owner, const std::string& source, const std::string& options) {
  const char* text = source.c_str();
  compilation result;
  result.program =
      create("creating a program", clCreateProgramWithSource, owner.context(), 1U, &text, nullptr);
  cl_device_id device = owner.device();
  const auto start = std::chrono::steady_clock::now();
  result.status =
      clBuildProgram(result.program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (tracer* trace = tracing())
    trace->built(result.program.get(), source, options, std::chrono::steady_clock::now() - start);
  result.log = query<std::string>(clGetProgramBuildInfo, result.program.get(), device,
                                  cl_program_build_info{CL_PROGRAM_BUILD_LOG});
  return result;
}

handle<cl_program> compilation::take(
    std::string_view what, const std::function<std::string(const std::string&)>& explain) {
  if (status == CL_SUCCESS) return std::move(program);
  throw error(concat("building ", what, " failed with ", status_name(status), explain(log)),
              status);
}

library_kernel::library_kernel(const runtime& owner, cl_program program, const std::string& name)
    : name_(name),
      kernel_(create("creating a kernel", clCreateKernel, program, name.c_str())),
      max_group_size_(
          std::min(owner.caps().max_work_items[0],
                   query<std::size_t>(clGetKernelWorkGroupInfo, kernel_.get(), owner.device(),
                                      cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE}))) {}

event library_kernel::run(const command_stream& stream, std::size_t groups, std::size_t group_size,
                          std::span<const argument_bytes> arguments) {
  const std::scoped_lock lock(mutex_);
  return in_context(
      [&] { return concat("internal kernel ", in_quotes(name_)); },
      [&] {
        cl_uint index = 0;
        for (const argument_bytes& each : arguments) {
          check(clSetKernelArg(kernel_.get(), index++, each.size, each.data),
                "setting an argument");
        }
        const std::size_t items = groups * group_size;
        if (tracer* trace = tracing()) [[unlikely]] {
          std::vector<traced_parameter> parameters;
          parameters.reserve(arguments.size());
          for (const argument_bytes& each : arguments)
            parameters.emplace_back(each.size, each.data).is_buffer = each.is_buffer;
          return trace->launch(
              {stream, kernel_.get(), name_, true, {&items, 1}, &group_size, parameters});
        }
        return stream.launch(kernel_.get(), 1, &items, &group_size);
      });
}

library_kernel& kernel_cache::get(const std::string& key, const std::string& name,
                                  const std::function<program_source()>& source) {
  const std::scoped_lock lock(mutex_);
  entry& known = programs_[key];
  if (!known.program) {
    const program_source made = source();
    known.program = compile(owner_, made.text, with_usual_options(owner_.caps(), ""))
                        .take(made.what, made.explain);
  }
  return known.kernels.try_emplace(name, owner_, known.program.get(), name).first->second;
}

}  // namespace clsoa::detail
