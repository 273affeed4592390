#include "runtime/runtime.hpp"
#include "support/support.hpp"
#include "support/threads.hpp"

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <sstream>
#include <utility>

namespace {

using lights_t = clsoa::soa_vector<Light>;

static_assert(std::ranges::contiguous_range<lights_t>);
static_assert(std::is_nothrow_move_constructible_v<lights_t>);

void negate(lights_t& lights) { light_kernel("dim")(clsoa::at_least(lights.size()), lights, -1); }

void negate(std::vector<Light>& lights) {
  for (Light& each : lights) each.intensity = -each.intensity;
}

lights_t launched(std::size_t count) {
  const std::vector<Light> records = numbered_lights(count);
  lights_t lights(records.begin(), records.end());
  light_kernel("dim")(clsoa::at_least(count), lights, 1);
  return lights;
}

}  // namespace

TEST_CASE("the rest of std::vector's interface is there") {
  std::istringstream text("4 5");
  const std::list<long> listed{7, 8};
  clsoa::soa_vector<int> v(std::istream_iterator<int>(text), {});
  v.insert(v.begin(), {1, 2});
  CHECK(*v.emplace(v.begin() + 2, 3) == 3);
  v.insert(v.end(), listed.begin(), listed.end());
  v.insert(v.begin(), v.back());
  v.shrink_to_fit();
  v.push_back(v.front());
  CHECK(v == clsoa::soa_vector<int>{8, 1, 2, 3, 4, 5, 7, 8, 8});
  CHECK(erase(v, 8) == 3);
  CHECK(erase_if(v, [](int x) { return x % 2 == 0; }) == 2);
  CHECK(std::vector<int>(v.crbegin(), v.crend()) == std::vector<int>{7, 5, 3, 1});
  CHECK(v < clsoa::soa_vector(2, 9));
}

TEST_CASE("generic code may pass an allocator to any constructor") {
  const auto construct = []<class Vector>(const Vector& source) {
    const auto allocator = source.get_allocator();
    const std::array all{Vector(allocator),
                         Vector(2, allocator),
                         Vector(2, 7, allocator),
                         Vector(source.rbegin(), source.rend(), allocator),
                         Vector({5, 6}, allocator),
                         Vector(source, allocator),
                         Vector(source, {}),
                         Vector(Vector(source), allocator),
                         std::make_obj_using_allocator<Vector>(std::allocator<char>(), 3)};
    std::vector<std::vector<int>> contents;
    contents.reserve(all.size());
    for (const Vector& each : all) contents.emplace_back(each.begin(), each.end());
    return contents;
  };
  CHECK(construct(clsoa::soa_vector<int>{1, 2, 3}) == construct(std::vector<int>{1, 2, 3}));
  CHECK(lights_t(4, {}).size() == 4);

  lights_t on_device = launched(10);
  const lights_t moved(std::move(on_device), std::allocator<Light>());
  CHECK(moved.transfers().bytes_downloaded == 0);
  CHECK(moved[9].intensity == numbered_lights(10)[9].intensity);
}

TEST_CASE("it throws what std::vector throws, and keeps its records") {
  lights_t lights = launched(3);
  CHECK_THROWS_AS(lights.at(3), std::out_of_range);
  CHECK_THROWS_AS(lights.get(3), std::out_of_range);
  CHECK_THROWS_AS(lights.write(2, SIZE_MAX), std::out_of_range);
  CHECK_THROWS_AS(lights.resize(std::size_t{1} << 61), std::length_error);
  CHECK_THROWS_AS(lights_t(std::size_t{1} << 50), std::bad_alloc);
  check_error([&] { lights.resize(std::size_t{1} << 40); }, {"largest allocation", "Light::pos"});
  CHECK(holds(lights, numbered_lights(3)));
}

TEST_CASE("records move only where std::vector's would") {
  lights_t lights = launched(10);
  lights.reserve(100);
  const Light* before = lights.data();
  negate(lights);
  lights.resize(100);
  negate(lights);
  const lights_t smaller = launched(5);
  lights = smaller;
  CHECK(lights.data() == before);
}

TEST_CASE("references and algorithms work straight after a launch") {
  lights_t lights = launched(100);
  std::vector<Light> expected = numbered_lights(100);
  negate(lights);
  const Light old = lights[0];
  lights[0] = lights[1];
  lights[1] = old;
  negate(lights);
  std::swap(expected[0], expected[1]);
  CHECK(holds(lights, expected));
  negate(lights);
  std::ranges::sort(lights, {}, &Light::intensity);
  CHECK(lights.front().pos == light_number(99).pos);
}

TEST_CASE("calls that need no records never read back") {
  lights_t lights = launched(100);
  const auto before = clsoa::default_queue().transfers();
  lights.reserve(500);
  lights.resize(600);
  lights.push_back({});
  lights.pop_back();
  lights_t copy = lights;
  lights_t moved = std::move(copy);
  moved.swap(lights);
  moved.assign(5, Light{});
  moved.clear();
  lights.set(7, Light{});
  CHECK(clsoa::default_queue().transfers() == before);
  CHECK(lights[99] == light_number(99));
}

TEST_CASE("only what changed crosses the link") {
  constexpr std::size_t record = 16 + 16 + 4;
  lights_t lights = launched(1000);
  auto before = lights.transfers();
  const auto moved = [&] {
    const auto change = lights.transfers() - std::exchange(before, lights.transfers());
    return std::pair{change.bytes_uploaded, change.bytes_downloaded};
  };
  using bytes = decltype(moved());

  negate(lights);
  CHECK(moved() == bytes{0, 0});

  lights.set(5, Light{});
  lights.push_back(Light{});
  negate(lights);
  (void)lights.get(5);
  CHECK(moved() == bytes{2 * record, record});

  lights.write(10, 20)[0].intensity = 1;
  negate(lights);
  CHECK(moved() == bytes{20 * record, 20 * record});

  (void)lights.read();
  (void)moved();
  clsoa::soa_vector<float> sums(lights.size());
  light_kernel("brightness")(lights.size(), lights, sums);
  (void)lights.read();
  CHECK(moved() == bytes{0, 0});
  CHECK(sums.transfers() == clsoa::transfer_counts{});

  (void)lights.write();
  light_kernel("scale")(lights.size(), lights.field(&Light::intensity), 2);
  (void)lights.write();
  CHECK(moved() == bytes{1001 * 4, 1001 * 4});

  light_kernel("brightness")(3, launched(3), clsoa::write_only(lights.field(&Light::intensity)));
  CHECK(moved() == bytes{0, 0});
  CHECK(lights.get(2) == Light{light_number(2).pos, light_number(2).color, 22 + 21});
}

TEST_CASE("the commands of a launch do not grow with the number of small resizes before it") {
  clsoa::soa_vector<int> values(clsoa::default_queue());
  std::vector<int> expected;
  for (int each = 0; each < 3000; ++each) {
    values.resize(values.size() + 1, each);
    expected.push_back(each);
  }
  const clsoa::detail::command_log& log = clsoa::detail::default_runtime()->stream().log();
  const auto before = log.now();
  (void)values.buffer();
  CHECK(log.now() - before < 40);
  CHECK(holds(values, expected));
}

TEST_CASE("the pitch finds an array's elements in its buffer") {
  struct Ring {
    int links[3];
  };
  clsoa::soa_vector<Ring> rings;
  CHECK(rings.pitch() == 0);
  for (int each = 0; each < 300; ++each) rings.push_back({{each, 1000 + each, 2000 + each}});
  int found = 0;
  REQUIRE(rings.get_queue().native().enqueueReadBuffer(rings.buffer(&Ring::links), CL_TRUE,
                                                       (2 * rings.pitch() + 7) * sizeof(int),
                                                       sizeof(int), &found) == CL_SUCCESS);
  CHECK(found == 2007);
}

TEST_CASE("a parallel loop straight after a launch is correct", "[slow]") {
  lights_t lights = launched(40000);
  std::vector<Light> expected = numbered_lights(40000);
  negate(lights);
  negate(expected);
  on_threads(4, [&](std::size_t first) {
    for (std::size_t i = first; i < lights.size(); i += 4) lights[i].pos.x += 1;
  });
  for (Light& each : expected) each.pos.x += 1;
  light_kernel("dim")(clsoa::at_least(lights.size()), lights, 1);
  CHECK(holds(lights, expected));
}

TEST_CASE("a large vector survives growth between launches", "[slow]") {
  std::vector<Light> expected = numbered_lights(3000000);
  lights_t lights(expected.begin(), expected.end());
  lights.reserve(3100000);
  for (int round = 0; round < 3; ++round) {
    negate(lights);
    negate(expected);
    REQUIRE(std::equal(expected.begin(), expected.end(), lights.begin(), lights.end()));
    for (const Light& each : numbered_lights(60000)) {
      lights.push_back(each);
      expected.push_back(each);
    }
  }
}
