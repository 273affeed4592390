// Writes through pointers that a launch has invalidated, without CLSOA_CHECK.

#include "storage/stale_write_detector.hpp"
#include "support/support.hpp"

#include <utility>

namespace {

constexpr std::size_t tiny = 100;
constexpr std::size_t small = (std::size_t{1} << 20) / sizeof(Light);
constexpr std::size_t large = 3 * small;

clsoa::soa_vector<Light> lights_of(std::size_t count) {
  const std::vector<Light> records = numbered_lights(count);
  return {records.begin(), records.end()};
}

/// One work-item is enough for the launch to count as writing every record.
void launch(clsoa::soa_vector<Light>& lights) { light_kernel("dim")(1, lights, 1); }

}  // namespace

TEST_CASE("a write through a kept reference is reported and undone") {
  const std::size_t count = GENERATE(tiny, small, large);
  clsoa::soa_vector<Light> lights = lights_of(count);
  Light& kept = lights[77];
  launch(lights);
  kept.color.y = -5;
  SECTION("by the next launch") {
    check_error([&] { launch(lights); }, {"Light::color", "record 77"});
  }
  SECTION("by the next readback") {
    check_error([&] { (void)lights.read(); }, {"record 77", "kept"});
  }
  CHECK(holds(lights, numbered_lights(count)));
}

TEST_CASE("up to 1 MiB, one write to any record is reported however late it comes") {
  const std::size_t index = GENERATE(std::size_t{1}, small / 3, small - 1);
  const bool kernel_writes = GENERATE(false, true);
  clsoa::soa_vector<Light> lights = lights_of(small);
  clsoa::soa_vector<float> out(1);
  const auto frame = [&] {
    if (kernel_writes) return launch(lights);
    light_kernel("brightness")(1, lights, out);
  };
  Light* const kept = lights.data();
  for (int count = 0; count < 20; ++count) frame();
  kept[index].pos.z = -1;
  check_error(
      [&] {
        frame();
        (void)std::as_const(lights)[0];
      },
      {"Light::pos", "record " + std::to_string(index)});
  CHECK(holds(lights, numbered_lights(small)));
}

TEST_CASE("a download or a map of one field counts as a readback") {
  clsoa::soa_vector<Light> lights = lights_of(small);
  Light* const kept = lights.data();
  for (int count = 0; count < 20; ++count) launch(lights);
  kept[small - 1].intensity = -1;
  std::vector<float> values(small);
  SECTION("download") {
    check_error([&] { lights.download(&Light::intensity, values); }, {"Light::intensity", "kept"});
  }
  SECTION("map") {
    check_error([&] { (void)std::as_const(lights).map(&Light::intensity); },
                {"Light::intensity", "kept"});
  }
}

TEST_CASE("in a large vector, a write before any of the first four launches is reported") {
  const int launches_before = GENERATE(1, 2, 3);
  const std::size_t index = GENERATE(large / 2 + 5, large - 1);
  clsoa::soa_vector<Light> lights = lights_of(large);
  Light* const kept = lights.data();
  for (int count = 0; count < launches_before; ++count) launch(lights);
  kept[index].intensity = -1;
  check_error([&] { launch(lights); }, {"Light", "kept"});
  launch(lights);
  CHECK(lights.get(index - 1) == light_number(index - 1));
}

TEST_CASE("a vector that is indexed anew after each launch raises no alarm") {
  const std::size_t count = GENERATE(tiny, small, large);
  clsoa::soa_vector<Light> lights = lights_of(count);
  std::vector<Light> expected = numbered_lights(count);
  std::mt19937 random(7);
  for (int frame = 0; frame < 24; ++frame) {
    const std::size_t index = random() % count;
    const Light value = light_number(random() % 1000);
    expected[index] = value;
    if (frame % 8 == 0) {
      lights[index] = value;
    } else if (frame % 2 == 0) {
      lights.write(index, 1)[0] = value;
    } else {
      lights.set(index, value);
    }
    launch(lights);
    if (frame % 3 == 0) CHECK(lights.read(index, 1)[0] == value);
  }
  CHECK(holds(lights, expected));
}

TEST_CASE("the moving window finds a write that begins to recur late, wherever it is") {
  using namespace clsoa::detail;
  static stale_write_detector::clock::time_point now;
  const std::size_t index = GENERATE(std::size_t{1}, large / 2, large - 1);
  std::vector<Light> records = numbered_lights(large);
  std::byte* const bytes = std::as_writable_bytes(std::span(records)).data();
  coherence_state history(3);
  history.append(large);
  stale_write_detector detector(schema_of<Light>(), false);
  detector.hand_out(0, true);
  const auto frame = [&] {
    now += std::chrono::milliseconds(16);
    stale_writes found = detector.check_launch(bytes, history, [] { return now; });
    detector.watch(bytes, history);
    history.end_binding();
    return found;
  };
  for (int count = 0; count < 10; ++count) REQUIRE(!frame());

  stale_writes found;
  for (int count = 0; count < 25 && !found; ++count) {
    records[index].intensity += 1;
    found = frame();
  }
  CHECK(found.undone.value_or(changed_field()).record == index);
}
