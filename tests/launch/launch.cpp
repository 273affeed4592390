#include "support/support.hpp"

#include <cstdint>
#include <numeric>
#include <utility>

namespace {

struct Sphere {
  clsoa::float3 pos, color;
  float intensity;
};

namespace impostor {
struct Light {
  clsoa::float3 pos, color;
  int intensity;
};
}  // namespace impostor

clsoa::kernel kernel_named(std::string_view name) {
  static const clsoa::program program = clsoa::build<Light>(R"(
    typedef float real;
    typedef struct { int a; } pair;
    kernel void scalars(global float* out, uchar a, int b, float c, ulong d, real e, float3 f) {
      out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f.z;
    }
    kernel void reals(global real* values, global const pair* unchecked) { values[0] += 1; }
    kernel void two(SOA_PARAMS(Light, to), SOA_CONST_PARAMS(Light, from)) {}
    kernel void both_read(SOA_CONST_PARAMS(Light, a), SOA_CONST_PARAMS(Light, b), global float* out) {
      SOA_CONST_VIEW(Light, a);
      SOA_CONST_VIEW(Light, b);
      out[0] = a.intensity[0] + b.intensity[1];
    }
    kernel void shape(global uint* out) {
      if (get_global_id(0) + get_global_id(1) + get_global_id(2) > 0) return;
      for (int d = 0; d < 3; ++d) { out[d] = get_global_size(d); out[3 + d] = get_local_size(d); }
    }
    kernel __attribute__((reqd_work_group_size(8, 1, 1)))
    void reverse_eights(global int* values, local int* scratch) {
      scratch[7 - get_local_id(0)] = values[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      values[get_global_id(0)] = scratch[get_local_id(0)];
    })");
  return program.kernel(name);
}

}  // namespace

TEST_CASE("the one-screen example works") {
  clsoa::soa_vector<Light> lights;
  lights.push_back({{0, 1, 0}, {1, 1, 1}, 40.F});
  lights[0].pos.y += 2;
  const cl::Event done = light_kernel("dim")(clsoa::at_least(lights.size()), lights, 0.5F);
  CHECK(done.wait() == CL_SUCCESS);
  CHECK(lights.read()[0] == Light{{0, 3, 0}, {1, 1, 1}, 20.F});
}

TEST_CASE("scalars and vectors are converted to the declared type, through typedefs too") {
  clsoa::soa_vector<float> out(6);
  kernel_named("scalars")(1, out, 200, -7LL, 0.25, 2.0, 3, clsoa::int3{1, 2, 9});
  CHECK(records_of(out) == std::vector<float>{200, -7, 0.25, 2, 3, 9});
  kernel_named("scalars")(1, out, true, std::size_t{5}, 1, 1U, 0.5, cl_float3{{1, 2, 4, 99}});
  CHECK(records_of(out) == std::vector<float>{1, 5, 1, 1, 0.5, 4});
}

TEST_CASE("a scalar that would change is refused by name") {
  clsoa::soa_vector<float> out(6);
  const auto k = kernel_named("scalars");
  const clsoa::float3 f{};
  check_error([&] { k(1, out, 256, 0, 0, 0, 0, f); },
              {"\"scalars\"", "argument 2 (\"a\")", "256", "uchar"});
  check_error([&] { k(1, out, 0, 1LL << 31, 0, 0, 0, f); }, {"\"b\"", "2147483648"});
  check_error([&] { k(1, out, 0, 0.5, 0, 0, 0, f); }, {"\"b\"", "0.5"});
  check_error([&] { k(1, out, 0, 0, 1e39, 0, 0, f); }, {"\"c\"", "1e+39"});
  check_error([&] { k(1, out, 0, 0, 0, -1, 0, f); }, {"\"d\"", "-1", "ulong"});
  check_error([&] { k(1, out, 0, 0, 0, 0, 0, 1.F); }, {"\"f\"", "float3"});
}

TEST_CASE("a wrong count, record type or kernel name is refused by name, and nothing is lost") {
  const auto dim = light_kernel("dim");
  clsoa::soa_vector<Light> lights{light_number(1)};
  clsoa::soa_vector<Sphere> spheres(1);
  clsoa::soa_vector<impostor::Light> impostors(1);
  check_error([&] { dim(1, lights); }, {"\"dim\"", "expected 2 arguments (lights, factor), got 1"});
  check_error([&] { dim(1, spheres, 1); },
              {"argument 1 (\"lights\")", "records of Light", "Sphere"});
  check_error([&] { dim(1, impostors, 1); }, {"impostor::Light", "same name"});
  check_error([&] { dim(1, 1, lights); }, {"records of Light", "int"});
  check_error([&] { dim(1, std::as_const(lights), 1); }, {"const", "SOA_CONST_PARAMS"});
  check_error([&] { dim(1, lights, lights[0]); }, {"\"factor\"", "SOA_BLOCK_PARAMS"});
  check_error([] { (void)light_kernel("dimm"); }, {"\"dimm\"", "brightness"});
  CHECK(lights[0] == light_number(1));
}

TEST_CASE("a column must match the pointer it is bound to") {
  clsoa::soa_vector<Light> lights(2);
  clsoa::soa_vector<int> integers(2);
  const auto scale = light_kernel("scale");
  check_error([&] { scale(2, lights.field(&Light::pos), 1); }, {"float3", "Light::pos"});
  check_error([&] { scale(2, integers, 1); }, {"\"values\"", "float", "int"});
  check_error([&] { scale(2, lights, 1); }, {"SOA_PARAMS", "field()"});
  check_error([&] { kernel_named("reals")(1, integers, nullptr); }, {"real", "int"});
  kernel_named("reals")(1, lights.field(&Light::intensity), integers);
  CHECK(lights[0].intensity == 1);
}

TEST_CASE("one buffer may be bound twice only for reading") {
  clsoa::soa_vector<Light> lights{light_number(0), light_number(1)};
  clsoa::soa_vector<float> out(2);
  check_error([&] { kernel_named("two")(1, lights, lights); },
              {"\"to\"", "\"from\"", "share a buffer"});
  check_error([&] { light_kernel("brightness")(1, lights, lights.field(&Light::intensity)); },
              {"share"});
  kernel_named("both_read")(1, lights, lights, out);
  CHECK(out[0] == 6 + 14);
}

TEST_CASE("grids are exact, or rounded up on request, in up to three dimensions") {
  clsoa::soa_vector<unsigned> out(6);
  const auto shape = kernel_named("shape");
  shape(1009, out);
  CHECK(out[0] == 1009);
  shape(clsoa::at_least(1009), out);
  CHECK(out[0] == 1024);
  shape(clsoa::grid{cl::NDRange(6, 4, 2), cl::NDRange(3, 2, 1)}, out);
  CHECK(records_of(out) == std::vector<unsigned>{6, 4, 2, 3, 2, 1});
  shape(clsoa::at_least(cl::NDRange(33, 9)), out);
  const cl::Device device = clsoa::default_queue().device();
  const bool is_small = shape.native().getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device) == 32;
  CHECK(records_of(out) ==
        std::vector<unsigned>{64, is_small ? 9U : 16U, 1, 32, is_small ? 1U : 8U, 1});

  check_error([&] { shape(clsoa::grid{10, 4}, out); }, {"\"shape\"", "do not divide", "at_least"});
  check_error([&] { shape(clsoa::grid{1 << 20, 1 << 20}, out); }, {"exceed"});
  check_error([&] { shape(clsoa::grid{cl::NDRange(4, 4), 4}, out); }, {"dimensions"});
  check_error([&] { shape(-1, out); }, {"-1", "negative"});
}

TEST_CASE("an empty launch and an empty container are no error") {
  clsoa::soa_vector<Light> none;
  CHECK(light_kernel("dim")(clsoa::at_least(0), none, 2).wait() == CL_SUCCESS);
  CHECK(light_kernel("dim")(4, none, 2).wait() == CL_SUCCESS);
}

TEST_CASE("local memory and a required work-group size are honoured") {
  clsoa::soa_vector<int> values(16);
  std::iota(values.begin(), values.end(), 0);
  const auto reverse = kernel_named("reverse_eights");
  reverse(16, values, cl::Local(8 * sizeof(int)));
  CHECK(records_of(values) ==
        std::vector<int>{7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8});
  check_error(
      [&] {
        reverse(clsoa::grid{16, 4}, values, cl::Local(32));
      },
      {"reqd_work_group_size"});
  check_error([&] { reverse(16, values, cl::Local(1 << 30)); }, {"local memory"});
  check_error([&] { reverse(16, values, 32); }, {"cl::Local"});
}

TEST_CASE("a container of another queue is refused") {
  const clsoa::queue other(fresh_native_queue());
  clsoa::soa_vector<Light> lights(other, 1);
  check_error([&] { light_kernel("dim")(1, lights, 1); }, {"\"lights\"", "another queue"});
}
