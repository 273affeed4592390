// Saves each program that builds in the folder CLSOA_TEST_SOURCES, for other compilers to try.
// The first line of a file is a comment that holds the options.

#include "guarantees/layer_entry.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace layer {
namespace {

void save(cl_program program, const std::string& options, const std::filesystem::path& folder) {
  std::size_t size = 0;
  driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  if (size <= 1) return;
  std::string source(size - 1, '\0');
  driver.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  const std::string text = "// " + options + '\n' + source;
  std::ofstream(folder / (std::to_string(std::hash<std::string>()(text)) + ".cl")) << text;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  const cl_int status = driver.clBuildProgram(program, count, devices, options, notify, data);
  const char* folder = std::getenv("CLSOA_TEST_SOURCES");
  if (status == CL_SUCCESS && folder != nullptr) {
    save(program, options != nullptr ? options : "", folder);
  }
  return status;
}

}  // namespace

void install(cl_icd_dispatch& table) { table.clBuildProgram = build; }

}  // namespace layer
