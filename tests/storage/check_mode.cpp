// What CLSOA_CHECK=1 reports. It must be set.

#include "support/support.hpp"

#include <utility>

namespace {

struct Ring {
  int links[2];
  float weight;
};

clsoa::soa_vector<Light> lights_of(std::size_t count) {
  const std::vector<Light> records = numbered_lights(count);
  return {records.begin(), records.end()};
}

void halve(clsoa::soa_vector<Light>& lights) {
  light_kernel("dim")(clsoa::at_least(lights.size()), lights, 0.5F);
}

/// `body` sees `v`, its index `i`, and a buffer `calls` of one int.
clsoa::kernel ring_kernel(const std::string& body) {
  return clsoa::build<Ring>(
             "kernel void k(SOA_PARAMS(Ring, v), global int* calls) {\n"
             "SOA_VIEW(Ring, v); size_t i = get_global_id(0);\n" +
             body + "}")
      .kernel("k");
}

}  // namespace

TEST_CASE("a stale read is reported with its record and field") {
  clsoa::soa_vector<Light> lights = lights_of(1000);
  const volatile float& kept = std::as_const(lights)[654].intensity;
  halve(lights);
  CHECK(kept == light_number(654).intensity);
  check_error([&] { halve(lights); }, {"Light::intensity", "record 654", "kept"});
  CHECK(lights[654].intensity == light_number(654).intensity / 2);
}

TEST_CASE("a stale write of the value that was there is reported") {
  clsoa::soa_vector<Light> lights = lights_of(1000);
  volatile float& kept = lights.write()[9].color.y;
  halve(lights);
  kept = light_number(9).color.y;
  check_error([&] { (void)lights.read(); }, {"Light::color", "record 9"});
}

TEST_CASE("after a read-only launch a kept pointer may read, but not write") {
  clsoa::soa_vector<Light> lights = lights_of(1000);
  clsoa::soa_vector<float> out(1);
  volatile float& kept = lights[3].intensity;
  light_kernel("brightness")(1, lights, out);
  CHECK(kept == light_number(3).intensity);
  light_kernel("brightness")(1, lights, out);
  kept = light_number(3).intensity;
  check_error([&] { (void)lights.get(0); }, {"Light::intensity", "record 3"});
}

TEST_CASE("a span of some records does not revive a pointer to others") {
  clsoa::soa_vector<Light> lights = lights_of(5000);
  const volatile float& kept = lights[4000].pos.x;
  halve(lights);
  lights.write(10, 2)[1].pos.x = 8;
  CHECK(kept == light_number(4000).pos.x);
  check_error([&] { halve(lights); }, {"Light::pos", "record 4000"});
  CHECK(lights[11].pos.x == 8);
}

TEST_CASE("what a write_only kernel leaves unwritten is reported, and the records are kept") {
  const auto [body, name] = GENERATE(table<std::string, std::string>(
      {{"SOA_AT(v, links, i, 0) = SOA_AT(v, links, i, 1) = 1;", "Ring::weight of record 0"},
       {"SOA_AT(v, links, i, 0) = v.weight[i] = 1;", "Ring::links of record 0"},
       {"if (i != 5) SOA_AT(v, links, i, 0) = SOA_AT(v, links, i, 1) = v.weight[i] = 1;",
        "of record 5"}}));
  clsoa::soa_vector<Ring> rings(8, Ring{{7, 7}, 7});
  const clsoa::kernel write = ring_kernel(body);
  check_error([&] { write(8, clsoa::write_only(rings), nullptr); }, {"write_only", name});
  CHECK(rings[5].weight == 7);
}

TEST_CASE("a write_only kernel may write any value, and has its effects once") {
  clsoa::soa_vector<Ring> rings(4);
  clsoa::soa_vector<int> calls(1);
  ring_kernel(R"(
    SOA_AT(v, links, i, 0) = 0xA5A5A5A5;
    SOA_AT(v, links, i, 1) = 0x5A5A5A5A;
    v.weight[i] = 2;
    atomic_inc(calls);)")(4, clsoa::write_only(rings), calls);
  CHECK(rings[3].links[0] == static_cast<int>(0xA5A5A5A5));
  CHECK(rings[3].links[1] == 0x5A5A5A5A);
  CHECK(calls[0] == 4);
}

TEST_CASE("a checked launch returns the kernel's own event") {
  clsoa::soa_vector<Ring> rings(4);
  const cl::Event done = ring_kernel("v.weight[i] = 2;")(4, rings, nullptr);
  CHECK(done.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_NDRANGE_KERNEL);
  CHECK(rings[3].weight == 2);
}

TEST_CASE("a write past the last record is reported, and the records are kept") {
  const std::string body =
      GENERATE(as<std::string>(), "SOA_AT(v, links, i, 0) = 1;", "v.weight[i] = 1;");
  clsoa::soa_vector<Ring> rings(5);
  check_error([&] { ring_kernel(body)(clsoa::at_least(5, 8), rings, nullptr); },
              {"has 5 records", "of record 5"});
  CHECK(rings[0].links[1] == 0);
  CHECK(rings[0].weight == 0);
}

TEST_CASE("a write through a buffer that was kept across a readback is reported") {
  clsoa::soa_vector<Light> lights = lights_of(16);
  const cl::Buffer kept = lights.buffer(&Light::intensity);
  const auto overwrite = [&](float value) {
    REQUIRE(lights.get_queue().native().enqueueWriteBuffer(kept, CL_TRUE, 0, sizeof(value),
                                                           &value) == CL_SUCCESS);
  };
  overwrite(5);
  CHECK(lights.read()[0].intensity == 5);
  overwrite(6);
  check_error([&] { (void)lights.read(); }, {"Light::intensity", "buffer()"});
}

TEST_CASE("a write through the buffer of a const vector is reported") {
  const clsoa::soa_vector<Light> lights = lights_of(16);
  const float value = -1;
  REQUIRE(lights.get_queue().native().enqueueWriteBuffer(lights.buffer(&Light::intensity), CL_TRUE,
                                                         0, sizeof(value), &value) == CL_SUCCESS);
  check_error([&] { (void)lights.read(); }, {"Light::intensity", "buffer()"});
}

TEST_CASE("a plain kernel's overrun, and what it leaves of a write_only argument, are reported") {
  const clsoa::program program = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } light_t;
    kernel void darken(global light_t* a) { a[get_global_id(0)].intensity = 0; }
    kernel void clear(global light_t* a, global light_t* b) {
      size_t i = get_global_id(0);
      a[i].pos = b[i].color = 0;
      b[i].intensity = 1;
    })");
  clsoa::soa_vector<Light> lights = lights_of(100);
  lights.set_layout("declared");
  check_error([&] { program.kernel("darken")(101, lights); }, {"intensity of record 100"});
  check_error([&] { program.kernel("darken")(100, clsoa::write_only(lights)); },
              {"pos of record 0"});
  program.kernel("clear")(100, clsoa::write_only(lights), clsoa::write_only(lights));
  CHECK(holds(lights, std::vector<Light>(100, {{}, {}, 1})));
}

TEST_CASE("local memory that was counted in the host's smaller records is reported") {
  const clsoa::kernel tiled = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } light_t;
    kernel void k(local light_t* tile, global light_t* a) { tile[0] = a[0]; a[1] = tile[0]; })")
                                  .kernel("k");
  clsoa::soa_vector<Light> lights = lights_of(2);
  check_error([&] { tiled(1, cl::Local(8 * sizeof(Light)), lights); },
              {"\"tile\"", "clsoa::local<Light>(8)"});
  tiled(1, cl::Local(std::size_t{8} * 48), lights);
  CHECK(lights[1] == light_number(0));
}
