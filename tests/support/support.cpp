#include "support/support.hpp"

#include <cstdlib>
#include <fstream>

Light light_number(std::size_t index) {
  const auto x = static_cast<float>(index % 1000000 * 8);
  return {{x, x + 1, x + 2}, {x + 3, x + 4, x + 5}, x + 6};
}

std::vector<Light> numbered_lights(std::size_t count, std::size_t first) {
  std::vector<Light> result(count);
  for (Light& each : result) each = light_number(first++);
  return result;
}

const char* const light_source = R"(
  kernel void dim(SOA_PARAMS(Light, lights), float factor) {
    SOA_VIEW(Light, lights);
    size_t i = get_global_id(0);
    if (i < lights.size) lights.intensity[i] *= factor;
  }
  kernel void brightness(SOA_CONST_PARAMS(Light, lights), global float* out) {
    SOA_CONST_VIEW(Light, lights);
    size_t i = get_global_id(0);
    if (i < lights.size) out[i] = lights.intensity[i] + lights.color[i].z;
  }
  kernel void scale(global float* values, float factor) { values[get_global_id(0)] *= factor; })";

clsoa::kernel light_kernel(std::string_view name) {
  static const clsoa::program program = clsoa::build<Light>(light_source);
  return program.kernel(name);
}

bool has_out_of_order_queues() {
  const auto offered = clsoa::default_queue().device().getInfo<CL_DEVICE_QUEUE_PROPERTIES>();
  return can_test("out-of-order queues", (offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0);
}

bool has_doubles() {
  const std::string extensions = clsoa::default_queue().device().getInfo<CL_DEVICE_EXTENSIONS>();
  return can_test("doubles", extensions.find("cl_khr_fp64") != std::string::npos);
}

bool on_simulator() { return clsoa::default_queue().device_name().starts_with("Oclgrind"); }

cl::CommandQueue fresh_native_queue(cl_command_queue_properties properties) {
  const cl::Device device = clsoa::default_queue().device();
  // On Intel's CPU runtime, a queue does not keep its context valid.
  static auto& contexts = *new std::vector<cl::Context>;
  return {contexts.emplace_back(device), device, properties};
}

void check_error(const std::function<void()>& action, const std::vector<std::string>& parts) {
  std::string message = "(nothing was thrown)";
  try {
    action();
  } catch (const clsoa::error& failure) {
    message = failure.what();
  }
  INFO(message);
  CHECK(message.starts_with("clsoa: "));
  for (const std::string& part : parts) {
    INFO("expected: " << part);
    CHECK(message.find(part) != std::string::npos);
  }
}

scratch_folder::scratch_folder() {
  const std::string name = "clsoa test " + std::to_string(std::random_device()());
  path_ = std::filesystem::temp_directory_path() / name;
  REQUIRE(std::filesystem::create_directory(path_));
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path scratch_folder::write(const std::string& name, std::string_view bytes) {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}
