// Programs, kernels and their arguments.

#include "layer/layer.hpp"

#include <cstring>
#include <unordered_map>

namespace clsoa::profiler::layer {
namespace {

/// clSetKernelArg does not say whether its bytes are a handle, so they are looked up here. A
/// released object's entry stays, since no number is likely to equal its address. The capture's
/// lock guards this.
std::unordered_map<const void*, parameter_kind>& objects() {
  static auto& instance = *new std::unordered_map<const void*, parameter_kind>;
  return instance;
}

parameter_kind kind_of_argument(std::size_t size, const void* value) {
  const void* object = nullptr;
  if (size == sizeof(object) && value != nullptr) std::memcpy(&object, value, size);
  const auto known = objects().find(object);
  return known != objects().end() ? known->second : parameter_kind::value;
}

template <auto Call, parameter_kind Kind>
void track_objects(cl_icd_dispatch& table) {
  table.*Call = [](auto... arguments) {
    auto* const made = (next.*Call)(arguments...);
    if (made != nullptr) with_capture([&](api_capture& /*capture*/) { objects()[made] = Kind; });
    return made;
  };
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices,
                     const char* options, void(CL_CALLBACK* notify)(cl_program, void*),
                     void* data) {
  // This comes first, because `notify` may create kernels before the build returns.
  const auto source = info_of<std::string>(next.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  with_capture([&](api_capture& to) {
    to.program_built(program, source, options != nullptr ? options : "");
  });
  return next.clBuildProgram(program, count, devices, options, notify, data);
}

void note_kernels(std::span<const cl_kernel> kernels) {
  with_capture([&](api_capture& to) {
    for (cl_kernel each : kernels) to.kernel_created(each);
  });
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel kernel = next.clCreateKernel(program, name, status);
  if (kernel != nullptr) note_kernels({&kernel, 1});
  return kernel;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int status = next.clCreateKernelsInProgram(program, room, kernels, count);
  if (status == CL_SUCCESS && kernels != nullptr) note_kernels({kernels, *count});
  return status;
}

cl_kernel clone_kernel(cl_kernel original, cl_int* status) {
  cl_kernel copy = next.clCloneKernel(original, status);
  if (copy != nullptr) with_capture([&](api_capture& to) { to.kernel_cloned(copy, original); });
  return copy;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  if (index == note_index && size == sizeof(kernel_note) && value != nullptr) {
    with_capture(
        [&](api_capture& to) { to.note(kernel, *static_cast<const kernel_note*>(value)); });
    return CL_SUCCESS;
  }
  const cl_int status = next.clSetKernelArg(kernel, index, size, value);
  const auto save = [&](api_capture& to) {
    to.argument_set(kernel, index, kind_of_argument(size, value), size, value);
  };
  if (status == CL_SUCCESS) with_capture(std::cref(save));
  return status;
}

cl_int set_pointer_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = next.clSetKernelArgSVMPointer(kernel, index, pointer);
  if (status == CL_SUCCESS)
    with_capture([&](api_capture& to) {
      to.argument_set(kernel, index, parameter_kind::image, 0, nullptr);
    });
  return status;
}

}  // namespace

void intercept_kernels(cl_icd_dispatch& table) {
  using calls = cl_icd_dispatch;
  using enum parameter_kind;
  track_objects<&calls::clCreateBuffer, buffer>(table);
  track_objects<&calls::clCreateBufferWithProperties, buffer>(table);
  track_objects<&calls::clCreateSubBuffer, buffer>(table);
  track_objects<&calls::clCreateFromGLBuffer, buffer>(table);
  track_objects<&calls::clCreateImage, image>(table);
  track_objects<&calls::clCreateImage2D, image>(table);
  track_objects<&calls::clCreateImage3D, image>(table);
  track_objects<&calls::clCreateImageWithProperties, image>(table);
  track_objects<&calls::clCreateFromGLRenderbuffer, image>(table);
  track_objects<&calls::clCreateFromGLTexture, image>(table);
  track_objects<&calls::clCreateFromGLTexture2D, image>(table);
  track_objects<&calls::clCreatePipe, image>(table);
  track_objects<&calls::clCreateSampler, image>(table);
  track_objects<&calls::clCreateSamplerWithProperties, image>(table);
  table.clBuildProgram = build_program;
  table.clLinkProgram = [](auto... arguments) {
    cl_program linked = next.clLinkProgram(arguments...);
    with_capture([&](api_capture& to) { to.program_built(linked, "", ""); });
    return linked;
  };
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_kernels;
  table.clCloneKernel = clone_kernel;
  table.clSetKernelArg = set_argument;
  table.clSetKernelArgSVMPointer = set_pointer_argument;
}

}  // namespace clsoa::profiler::layer
