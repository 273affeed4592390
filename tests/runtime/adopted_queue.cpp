// A program's own queue, kernels and buffers.

#include "support/support.hpp"

#include <array>
#include <thread>

namespace {

cl::Kernel own_kernel(const cl::CommandQueue& queue, const char* name, const char* options) {
  const cl::Program program(queue.getInfo<CL_QUEUE_CONTEXT>(),
                            clsoa::prelude<Light>() + light_source);
  REQUIRE(program.build(options) == CL_SUCCESS);
  return {program, name};
}

template <class T>
cl::Buffer buffer_of(const clsoa::queue& on, std::vector<T> values) {
  return {on.context(), cl_mem_flags{CL_MEM_COPY_HOST_PTR}, values.size() * sizeof(T),
          values.data()};
}

template <class T>
std::vector<T> contents(const clsoa::queue& on, const cl::Buffer& buffer) {
  std::vector<T> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
  REQUIRE(on.native().enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(T),
                                        values.data()) == CL_SUCCESS);
  return values;
}

struct Spectrum {
  float total;
  cl_float8 bands;
};

}  // namespace

template <>
struct clsoa::record_traits<Spectrum> {
  static constexpr auto options = clsoa::options(clsoa::together());
};

TEST_CASE("the program builds and enqueues for itself, with or without argument information") {
  const char* options = GENERATE(as<const char*>(), "", "-cl-kernel-arg-info");
  const cl::CommandQueue native = fresh_native_queue();
  const clsoa::queue on(native());
  CHECK(on == clsoa::queue(native));
  cl::Kernel dim = own_kernel(native, "dim", options);

  clsoa::soa_vector<Light> lights{light_number(0), light_number(1)};
  for (const float expected : {7.F, 3.5F}) {
    const cl_uint next = clsoa::set_args(dim, 0, lights);
    REQUIRE(next == 4);
    REQUIRE(clsoa::set_args(dim(), next, 0.5F) == 5);
    REQUIRE(native.enqueueNDRangeKernel(dim, cl::NullRange, 2) == CL_SUCCESS);
    CHECK(lights[1].intensity == expected);
  }
}

TEST_CASE("set_args refuses a wrong index or context") {
  cl::Kernel dim = own_kernel(fresh_native_queue(), "dim", "-cl-kernel-arg-info");
  clsoa::soa_vector<Light> homeless(1);
  clsoa::soa_vector<Light> elsewhere(clsoa::default_queue(), 1);
  check_error([&] { clsoa::set_args(dim, 1, 0.5F); }, {"\"dim\"", "within \"lights\""});
  check_error([&] { clsoa::set_args(dim, 5, 0.5F); }, {"no parameter 5"});
  check_error([&] { clsoa::set_args(dim, 0, homeless); }, {"no queue yet"});
  check_error([&] { clsoa::set_args(dim, 0, elsewhere); }, {"another context"});
}

TEST_CASE("a buffer of structs is split and joined without leaving the device") {
  const clsoa::queue on = clsoa::default_queue();
  std::vector<Light> expected = numbered_lights(1001);
  const cl::Buffer structs = buffer_of(on, expected);
  clsoa::soa_vector<Light> lights(on, 1000);
  lights.split_from(structs);
  light_kernel("dim")(1000, lights, 2);
  lights.join_into(structs);
  for (Light& each : std::span(expected).first(1000)) each.intensity *= 2;
  CHECK((contents<Light>(on, structs) == expected));
  CHECK(lights.transfers() == clsoa::transfer_counts{});

  lights.resize(1002);
  check_error([&] { lights.join_into(structs); }, {"Light", "28028 bytes", "28056"});
}

TEST_CASE("the program's buffers serve as columns") {
  using columns_t = clsoa::struct_of_arrays<Light>;
  const clsoa::queue on = clsoa::default_queue();
  const cl::Buffer powers = buffer_of<float>(on, {1, 2, 3});
  columns_t lights = columns_t::adopt(on, 3, {{&Light::intensity, powers}});
  light_kernel("dim")(3, lights, 2);
  CHECK(contents<float>(on, powers) == std::vector<float>{2, 4, 6});
  CHECK(records_of(lights)[2] == Light{{}, {}, 6});

  const columns_t& same = lights;
  lights = same;
  lights.fill({{}, {}, 7});
  CHECK(contents<float>(on, powers) == std::vector<float>{7, 7, 7});

  const cl::Buffer tight = buffer_of(on, std::vector<clsoa::float3>(3));
  const cl::Buffer foreign = buffer_of<float>(clsoa::queue(fresh_native_queue()), {1, 2, 3});
  check_error(
      [&] {
        (void)columns_t::adopt(on, 3, {{&Light::pos, tight}});
      },
      {"Light::pos", "36 bytes", "packed"});
  check_error(
      [&] {
        (void)columns_t::adopt(on, 3, {{&Light::intensity, foreign}});
      },
      {"another context"});
}

TEST_CASE("commands on an adopted buffer are ordered with its asynchronous transfers") {
  using columns_t = clsoa::struct_of_arrays<Light>;
  clsoa::queue on = clsoa::default_queue();
  const std::size_t count = on_simulator() ? 64 : 1 << 18;
  const cl::Buffer powers = buffer_of(on, std::vector<float>(count));
  columns_t lights = columns_t::adopt(on, count, {{&Light::intensity, powers}});
  const clsoa::kernel scale = light_kernel("scale");
  for (int round = 1; round <= 5; ++round) {
    const Light sent{{}, {}, static_cast<float>(round)};
    const std::vector<Light> source(count, sent);
    std::vector<Light> result(count);
    lights.upload_async(source);
    scale(count, powers, 2);
    lights.download_async(result);
    scale(count, powers, 0);
    on.finish();
    CHECK((result == std::vector(count, Light{{}, {}, 2 * sent.intensity})));
  }
}

TEST_CASE("a call that would overwrite its own input through a shared buffer is refused") {
  struct Pair {
    int a, b;
  };
  using pairs_t = clsoa::struct_of_arrays<Pair>;
  const clsoa::queue on = clsoa::default_queue();
  const std::vector<int> before{3, 2, 1, 0, 4, 5, 6, 7};
  cl::Buffer shared = buffer_of(on, before);
  pairs_t pairs = pairs_t::adopt(on, 4, {{&Pair::a, shared}});
  const pairs_t twin = pairs_t::adopt(on, 4, {{&Pair::b, shared}});
  const clsoa::soa_vector<int> reversed{3, 2, 1, 0};
  check_error([&] { clsoa::scatter(twin, reversed, pairs); }, {"input column overlaps", "Pair::a"});
  check_error([&] { pairs.split_from(shared); }, {"overlaps", "Pair::a"});
  check_error([&] { pairs.join_into(shared); }, {"overlaps", "Pair::a"});

  const cl_buffer_region start{0, 4 * sizeof(int)};
  const clsoa::buffer<const int> part(
      shared.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &start));
  check_error([&] { clsoa::for_each(pairs, "r.a = t[3 - i];", clsoa::arg("t", part)); },
              {"is the column of", "Pair::a"});
  CHECK(contents<int>(on, shared) == before);
  CHECK(clsoa::reduce(pairs, &Pair::a, clsoa::sum) == 6);
}

TEST_CASE("parts of one buffer can be columns, unless they overlap") {
  struct Pair {
    float a, b;
  };
  const clsoa::queue& on = clsoa::default_queue();
  constexpr std::size_t step = 4096;  // A multiple of every device's alignment.
  cl::Buffer whole(on.context(), cl_mem_flags{CL_MEM_READ_WRITE}, 4 * step);
  const auto part_at = [&](std::size_t begin) {
    const cl_buffer_region region{begin, 2 * step};
    return whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  const auto beside_first = [&](const cl::Buffer& second) {
    return clsoa::struct_of_arrays<Pair>::adopt(on, 8,
                                                {{&Pair::a, part_at(0)}, {&Pair::b, second}});
  };
  check_error([&] { (void)beside_first(part_at(step)); }, {"Pair::b", "overlaps"});
  check_error([&] { (void)beside_first(whole); }, {"Pair::b", "overlaps"});
  auto pairs = beside_first(part_at(2 * step));
  pairs.fill({1, 2});
  CHECK(clsoa::count_if(pairs, "r.a == 1 && r.b == 2") == 8);

  const clsoa::kernel copy = clsoa::build<>(R"(
    kernel void copy(global float* to, global const float* from) { to[0] = from[0]; })")
                                 .kernel("copy");
  auto across = clsoa::struct_of_arrays<float>::adopt(on, 8, {{{}, part_at(step)}});
  check_error([&] { copy(1, pairs.field(&Pair::a), across); }, {"share a buffer"});
  check_error([&] { copy(1, part_at(step), pairs.field(&Pair::b)); }, {"share a buffer"});
  copy(1, pairs.field(&Pair::a), pairs.field(&Pair::b));
  CHECK(clsoa::count_if(pairs, "r.a == 2") == 1);
}

TEST_CASE("a buffer over misaligned host memory is refused") {
  const clsoa::queue& on = clsoa::default_queue();
  alignas(16) std::array<float, 9> memory{};
  const cl::Buffer wrapper(on.context(), cl_mem_flags{CL_MEM_USE_HOST_PTR}, 32, &memory[1]);
  clsoa::struct_of_arrays<Light> lights(1);
  check_error([&] { lights.split_from(wrapper); }, {"not aligned to 16 bytes"});
  check_error(
      [&] {
        (void)clsoa::struct_of_arrays<float>::adopt(on, 8, {{{}, wrapper}});
      },
      {"not aligned to 16 bytes"});
  const auto table = clsoa::arg("table", clsoa::buffer<const clsoa::float4>(wrapper));
  check_error([&] { clsoa::for_each(lights, "r.intensity = table[0].x;", table); },
              {"table", "not aligned to 16 bytes"});
}

TEST_CASE("an adopted buffer must be aligned for every field that shares it") {
  const clsoa::queue& on = clsoa::default_queue();
  alignas(32) std::array<float, 20> memory{};
  const cl::Buffer wrapper(on.context(), cl_mem_flags{CL_MEM_USE_HOST_PTR}, 64, &memory[4]);
  check_error(
      [&] {
        (void)clsoa::struct_of_arrays<Spectrum>::adopt(on, 1, {{&Spectrum::total, wrapper}});
      },
      {"not aligned to 32 bytes"});
}

TEST_CASE("reference counts end where they began") {
  const cl::CommandQueue native = fresh_native_queue();
  const auto context = native.getInfo<CL_QUEUE_CONTEXT>();
  const cl::Buffer mine(context, cl_mem_flags{CL_MEM_READ_WRITE},
                        std::size_t{1000} * sizeof(Light));
  // A driver may keep the last command on a buffer, and with it the queue.
  const auto counts = [&] {
    native.enqueueFillBuffer(mine, 0, 0, 4);
    native.finish();
    return std::array{context.getInfo<CL_CONTEXT_REFERENCE_COUNT>(),
                      native.getInfo<CL_QUEUE_REFERENCE_COUNT>(),
                      mine.getInfo<CL_MEM_REFERENCE_COUNT>()};
  };
  // Drivers let go of finished commands on threads of their own.
  const auto settled_counts = [&] {
    auto lowest = counts();
    for (int tries = 0; tries < 20; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      lowest = std::min(lowest, counts());
    }
    return lowest;
  };
  const auto before = settled_counts();
  {
    const tiny_transfers tiny;
    const clsoa::queue on(native);
    const auto dim = clsoa::build<Light>(on, light_source).kernel("dim");
    std::vector<Light> records = numbered_lights(1000);
    clsoa::soa_vector<Light> lights(records.begin(), records.end());
    auto adopted = clsoa::struct_of_arrays<Light>::adopt(on, 1000, {{&Light::intensity, mine}});
    const clsoa::buffer<float> member(mine);
    dim(1000, lights, 2);
    adopted.upload_async(records);
    dim(1000, adopted, 2);
    CHECK(records_of(adopted) == records_of(lights));
  }
  CHECK(settled_counts() == before);
}
