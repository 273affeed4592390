// Converting a container between layouts, and transfers in each layout.

#include "schema/host_record.hpp"
#include "storage/device_access.hpp"
#include "support/layouts.hpp"

#include <algorithm>
#include <cstring>

namespace {

namespace detail = clsoa::detail;

struct Table {
  int id;
  float cells[7000];
};

template <class T>
struct Five {
  T a, b, c, d, e;
};
using Wide = Five<Five<Five<short>>>;

template <class Container>
void convert(const Container& records, std::string_view text) {
  const detail::container& core = detail::access::core(records);
  const detail::device_layout& layout = layout_of<typename Container::value_type>(text);
  const detail::device_access access(core, core.owner_or_default(), core.layout_for(layout),
                                     detail::column_uses());
  REQUIRE(core.present_layout().text == layout.text);
}

template <class T>
bool have_same_fields(std::span<const T> a, std::span<const T> b) {
  const auto same = [](const T& x, const T& y) {
    return first_difference(detail::schema_of<T>(), reinterpret_cast<const std::byte*>(&x),
                            reinterpret_cast<const std::byte*>(&y)) == nullptr;
  };
  return std::ranges::equal(a, b, same);
}

template <class T>
void check_tour(std::size_t count, std::initializer_list<std::string_view> layouts) {
  const std::vector<T> expected = random_bytes<T>(count);
  clsoa::struct_of_arrays<T> records(count);
  records.upload(expected);
  for (const std::string_view text : layouts) {
    CAPTURE(text);
    convert(records, text);
    CHECK(have_same_fields<T>(records_of(records), expected));
  }
}

}  // namespace

TEST_CASE("records keep their fields from any layout to any other", "[slow]") {
  const std::string from = GENERATE(from_range(limb_layouts));
  for (const std::string& to : limb_layouts) check_tour<Limb>(300, {from, to});
}

TEST_CASE("records that exceed local memory or one kernel's parameters are converted too") {
  const tiny_transfers tiny;
  check_tour<Table>(3, {"id cells", "declared", "columns"});
  check_tour<Wide>(70, {"a.a | b.b.b", "declared", "columns"});
}

TEST_CASE("once a layout has kept the padding, every later one does") {
  const std::vector<Limb> expected = random_bytes<Limb>(130);
  clsoa::struct_of_arrays<Limb> records(expected.size());
  convert(records, "declared");
  records.upload(expected);
  for (const char* text : {"columns", "tag pos mass | joints", "declared"}) {
    convert(records, text);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): every bit must survive
    CHECK(std::memcmp(records_of(records).data(), expected.data(), sizeof(Limb) * 130) == 0);
  }
}

TEST_CASE("whole records, some fields and scattered records move in every layout") {
  const tiny_transfers tiny;
  const std::string text = GENERATE(from_range(limb_layouts));
  CAPTURE(text);
  std::vector<Limb> expected = random_bytes<Limb>(400);
  clsoa::struct_of_arrays<Limb> columns(expected.size());
  convert(columns, text);
  columns.upload(expected);
  std::vector<Limb> other(expected.rbegin(), expected.rend());
  columns.upload_async(other, 0, {&Limb::joints, &Limb::mass});
  for (std::size_t i = 0; i < expected.size(); ++i) {
    std::memcpy(expected[i].joints, other[i].joints, sizeof(Limb::joints));
    std::memcpy(&expected[i].mass, &other[i].mass, sizeof(float));
  }
  CHECK(have_same_fields<Limb>(records_of(columns), expected));

  clsoa::soa_vector<Limb> records(expected.begin(), expected.end());
  convert(records, text);
  clsoa::for_each(records, "r.tag = 1;");
  for (Limb& each : expected) each.tag = 1;
  for (std::size_t i = 0; i < expected.size(); i += 7) records.set(i, expected[i] = other[i]);
  clsoa::for_each(records, "r = r; r.flags[4] ^= 1;");
  for (Limb& each : expected) each.flags[4] ^= 1;
  CHECK(have_same_fields<Limb>(records.read(), expected));
}

TEST_CASE("a vector is converted on the device only if the host lacks something") {
  const std::vector<Light> expected = numbered_lights(1000);
  clsoa::soa_vector<Light> lights(expected.begin(), expected.end());
  convert(lights, "pos color intensity");
  CHECK(lights.transfers().uploads == 0);
  light_kernel("dim")(lights.size(), lights, 1.F);
  convert(lights, "declared");
  CHECK(lights.transfers().uploads == 1);
  CHECK(lights.transfers().downloads == 0);
  CHECK(holds(lights, expected));
}

TEST_CASE("buffers that the program holds stay, and another layout gets a temporary copy") {
  clsoa::struct_of_arrays<Light> lights(100);
  const cl::Buffer held = lights.buffer(&Light::intensity);
  const std::vector<Light> expected = numbered_lights(100);
  const detail::container& core = detail::access::core(lights);
  detail::device_access access(core, core.owner(), layout_of<Light>("declared"),
                               detail::access_mode::write);
  REQUIRE(clsoa::default_queue().native().enqueueWriteBuffer(cl::Buffer(access.columns()[0], true),
                                                             CL_TRUE, 0, sizeof(Light) * 100,
                                                             expected.data()) == CL_SUCCESS);
  access.commit();
  CHECK(lights.buffer(&Light::intensity)() == held());
  CHECK(holds(lights, expected));
}
