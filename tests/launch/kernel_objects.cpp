// Kernels as OpenCL programs hold them: empty, from a handle, with arguments that stay set.

#include "support/support.hpp"

#include <memory>

namespace {

const std::string text = R"(
  typedef float real;
  typedef struct { float3 pos, color; float intensity; } light_t;
  kernel void dim(global light_t* lights, real factor) {
    lights[get_global_id(0)].intensity *= factor;
  }
  typedef struct { int id; float t; } hit_t;
  kernel void add(global hit_t* hits, hit_t step, global const int* more) {
    hits[get_global_id(0)].id += step.id + more[0];
  })";

struct Hit {
  int id;
  float t;
};

struct Scene {
  clsoa::soa_vector<int>* numbers;
  clsoa::buffer<const int> more;
};

cl::Program own_program(const char* options) {
  cl::Program program(clsoa::default_queue().context(), text);
  REQUIRE(program.build(options) == CL_SUCCESS);
  return program;
}

cl::Buffer buffer_with(int value) {
  return {clsoa::default_queue().context(), CL_MEM_COPY_HOST_PTR, sizeof(value), &value};
}

}  // namespace

TEST_CASE("an empty kernel refuses every use, until it is assigned") {
  clsoa::kernel kernel;
  CHECK(!kernel);
  check_error([&] { kernel(1); }, {"empty"});
  check_error([&] { kernel.set_arg(0, 1); }, {"empty"});
  check_error([&] { kernel.enqueue(1); }, {"empty"});
  kernel = light_kernel("dim");
  CHECK(kernel);
}

TEST_CASE("arguments stay set while their container grows, is edited and is sorted") {
  const std::string route = GENERATE("plain", "macro", "own", "own with information");
  CAPTURE(route);
  const clsoa::queue& on = clsoa::default_queue();
  clsoa::kernel dim = route == "plain" ? clsoa::build(text).kernel("dim") : light_kernel("dim");
  const cl::Program program = own_program(route == "own" ? "-w" : "-cl-kernel-arg-info");
  if (route.starts_with("own")) dim = clsoa::kernel(on, cl::Kernel(program, "dim"));

  std::vector<Light> expected = numbered_lights(3);
  clsoa::soa_vector<Light> lights(expected.begin(), expected.end());
  dim.set_arg(0, lights);
  dim.set_arg(1, 2);
  const auto step = [&] {
    dim.enqueue(lights.size());
    for (Light& each : expected) each.intensity *= 2;
  };
  step();
  for (const Light& each : numbered_lights(500, 3)) {
    lights.push_back(each);
    expected.push_back(each);
  }
  step();
  lights[1].intensity = expected[1].intensity = -1;
  step();
  clsoa::sort(lights, &Light::intensity, clsoa::descending);
  std::ranges::stable_sort(expected, std::greater(), &Light::intensity);
  step();
  CHECK(holds(lights, expected));
}

TEST_CASE("an argument that is wrong, unset or destroyed is an error") {
  clsoa::kernel dim = clsoa::build(text).kernel("dim");
  clsoa::soa_vector<Hit> hits(1);
  check_error([&] { dim.set_arg(0, hits); }, {"\"lights\"", "does not match"});
  check_error([&] { dim.set_arg(2, 1); }, {"2 arguments (lights, factor)", "no index 2"});
  auto lights = std::make_unique<clsoa::soa_vector<Light>>(1);
  dim.set_arg(0, *lights);
  check_error([&] { dim.enqueue(1); }, {"\"factor\"", "set_arg(1"});
  dim.set_arg(1, 1);
  const clsoa::soa_vector<Light> copy = *lights;
  lights.reset();
  check_error([&] { dim.enqueue(1); }, {"\"lights\"", "destroyed"});
}

TEST_CASE("a block that is set keeps its buffers, and watches its containers") {
  clsoa::kernel add = clsoa::build<Scene>(
                          "kernel void k(SOA_BLOCK_PARAMS(Scene, s)) { SOA_BLOCK(Scene, s); "
                          "s.numbers[0] += s.more[0]; }")
                          .kernel("k");
  auto numbers = std::make_unique<clsoa::soa_vector<int>>(1);
  add.set_arg(0, Scene{numbers.get(), buffer_with(4)});
  add.enqueue(1);
  CHECK(numbers->get(0) == 4);
  numbers.reset();
  check_error([&] { add.enqueue(1); }, {"destroyed"});
}

TEST_CASE("the program's own kernel keeps the arguments that the program set") {
  const cl::Program program = own_program("-w");
  cl::Kernel own(program, "add");
  const cl::Buffer more = buffer_with(100);
  REQUIRE(own.setArg(2, more) == CL_SUCCESS);
  clsoa::kernel add(clsoa::default_queue(), own.get());
  clsoa::soa_vector<Hit> hits{{1, 0}};
  add.set_arg(0, hits);
  add.set_arg(1, Hit{20, 0});
  add.enqueue(1);
  CHECK((hits[0].id == 121 && hits.layout() == "declared"));
  check_error([&] { clsoa::kernel(clsoa::queue(fresh_native_queue()), own); }, {"another context"});
}

TEST_CASE("a kernel that was built from a binary takes records as bytes, and says so") {
  const clsoa::queue& on = clsoa::default_queue();
  const cl::Program program(on.context(), {on.device()},
                            own_program("-w").getInfo<CL_PROGRAM_BINARIES>());
  REQUIRE(program.build() == CL_SUCCESS);
  const clsoa::kernel add(on, cl::Kernel(program, "add"));
  clsoa::soa_vector<Hit> hits{{1, 0}};
  add(1, hits, Hit{20, 0}, buffer_with(100));
  CHECK(hits[0].id == 121);
  // Some drivers keep the source within a binary.
  const bool has_source = !program.getInfo<CL_PROGRAM_SOURCE>().empty();
  CHECK(add.explain().find(has_source ? "by bytes" : "unchecked") != std::string::npos);
}

TEST_CASE("a launch may begin at an offset") {
  clsoa::soa_vector<Hit> hits(4);
  const clsoa::kernel add = clsoa::build(text).kernel("add");
  add(clsoa::grid(2).with_offset(1), hits, Hit{5, 0}, buffer_with(0));
  CHECK((hits[0].id == 0 && hits[1].id == 5 && hits[2].id == 5 && hits[3].id == 0));
  check_error([&] { add(clsoa::grid(2).with_offset(cl::NDRange(1, 1)), hits, Hit{}, nullptr); },
              {"offset of 1 x 1"});
}

TEST_CASE("a launch waits for its events", "[slow]") {
  const clsoa::queue on(fresh_native_queue());
  clsoa::kernel dim = clsoa::build(on, text).kernel("dim");
  clsoa::soa_vector<Light> lights(on);
  lights.push_back(light_number(1));
  dim.set_arg(0, lights);
  dim.set_arg(1, 2);
  cl::UserEvent gate(on.context());
  const cl::Event done = dim.enqueue(1, {gate});
  on.native().flush();
  CHECK(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE);
  gate.setStatus(CL_COMPLETE);
  dim.enqueue(1, std::vector<cl_event>{done.get()});
  CHECK(lights[0].intensity == 4 * light_number(1).intensity);
}
