#include "support/support.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <deque>
#include <numeric>
#include <utility>

namespace {

/// A record of random bytes with no padding, so that it can be compared whole.
template <class T>
std::vector<T> random_records(std::size_t count, unsigned seed = 1) {
  std::vector<T> result(count);
  std::mt19937 random(seed);
  for (std::byte& each : std::as_writable_bytes(std::span(result)))
    each = static_cast<std::byte>(random());
  return result;
}

template <class T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

struct Pixel {
  std::uint8_t r, g, b;
};
struct Payload {
  float a;
  float v[20];
};
struct Wide {
  struct {
    clsoa::float3 at;
    int id;
  } corners[4];
  short table[8][37];
};
static_assert(sizeof(Wide) == 656);
struct Huge {
  int id;
  float samples[9000];
};
struct Joined {
  int id;
  clsoa::float3 pos;
  std::int16_t pair[2];
};
struct Ray {
  struct Vec {
    float x, y;
  } origin, direction;
};

}  // namespace

template <>
struct clsoa::record_traits<Joined> {
  static constexpr auto options = clsoa::options(clsoa::together(&Joined::id, &Joined::pos));
};

TEMPLATE_TEST_CASE("any range of any record makes the round trip", "", Light, Pixel, Payload, Wide,
                   Huge, Joined, float, clsoa::uchar3) {
  const tiny_transfers tiny;
  const std::size_t most = std::max<std::size_t>(40000 / sizeof(TestType), 3);
  for (const std::size_t count : {std::size_t{0}, std::size_t{1}, most / 3, most}) {
    std::vector<TestType> expected = random_records<TestType>(count);
    clsoa::struct_of_arrays<TestType> columns(count);
    columns.upload(expected);
    REQUIRE(same_bytes(records_of(columns), expected));

    std::vector<TestType> middle = random_records<TestType>(count / 2, 2);
    const clsoa::pinned pin(columns.get_queue(), middle);
    columns.upload(middle, count / 3);
    std::copy(middle.begin(), middle.end(),
              expected.begin() + static_cast<std::ptrdiff_t>(count / 3));
    REQUIRE(same_bytes(records_of(columns), expected));
    columns.download(middle, 0);
    expected.resize(middle.size());
    REQUIRE(same_bytes(middle, expected));
  }
}

TEMPLATE_TEST_CASE("fill, growth and copies keep every field", "", Light, Pixel, Payload, Joined) {
  const TestType value = random_records<TestType>(1, 3)[0];
  std::vector<TestType> expected = random_records<TestType>(70);
  clsoa::struct_of_arrays<TestType> columns(70);
  CHECK(same_bytes(records_of(columns), std::vector<TestType>(70)));
  columns.upload(expected);
  columns.resize(301, value);
  expected.resize(301, value);

  const clsoa::struct_of_arrays<TestType> copy = columns;
  columns.fill(value);
  CHECK(same_bytes(records_of(copy), expected));
  CHECK(same_bytes(records_of(columns), std::vector<TestType>(301, value)));
}

TEST_CASE("a column is a real buffer of the field's values") {
  clsoa::struct_of_arrays<Ray> rays(3);
  rays.upload(std::array<Ray, 3>{{{{1, 2}, {}}, {{3, 4}, {}}, {{5, 6}, {}}}});
  std::array<float, 3> values{};
  rays.get_queue().native().enqueueReadBuffer(rays.buffer(&Ray::origin, &Ray::Vec::y), CL_TRUE, 0,
                                              sizeof(values), values.data());
  CHECK(values == std::array<float, 3>{2, 4, 6});
  check_error([&] { (void)rays.buffer(&Ray::origin); }, {"origin.x", "origin.y"});
}

TEST_CASE("records that do not fit are refused, and the columns are unchanged") {
  clsoa::struct_of_arrays<Light> columns(4, light_number(1));
  std::vector<Light> five = numbered_lights(5);
  check_error([&] { columns.upload(five); }, {"upload", "5 records", "4 records of Light"});
  check_error([&] { columns.download(five, SIZE_MAX); }, {"download"});
  check_error([&] { columns.resize(std::size_t{1} << 61); }, {"largest allocation"});
  CHECK(holds(columns, std::vector<Light>(4, light_number(1))));
}

TEST_CASE("a subset of the fields moves alone") {
  const tiny_transfers tiny;
  const std::size_t count = GENERATE(5U, 900U);
  clsoa::struct_of_arrays<Light> columns(count);
  const std::vector<Light> source = numbered_lights(count);
  columns.upload(source, {&Light::pos, &Light::intensity});
  CHECK(columns.transfers().bytes_uploaded == count * 20);

  std::vector<Light> back(count, light_number(7));
  columns.download(back, {&Light::pos, &Light::color});
  CHECK(back.back() == Light{source.back().pos, {}, light_number(7).intensity});

  std::vector<clsoa::float3> positions(count - 1);
  columns.download(&Light::pos, positions, 1);
  columns.upload(&Light::color, positions);
  std::vector<float> intensities(count);
  columns.download(&Light::intensity, intensities);
  CHECK(intensities.back() == source.back().intensity);
  CHECK(records_of(columns)[count - 2].color == source.back().pos);
}

TEST_CASE("uploading one field of a shared column keeps the others") {
  const tiny_transfers tiny;
  const std::size_t count = GENERATE(5U, 900U);
  std::vector<Joined> expected = random_records<Joined>(count);
  clsoa::struct_of_arrays<Joined> columns(count);
  columns.upload(expected);
  columns.upload(std::vector<Joined>(count), {&Joined::id});
  for (Joined& each : expected) each.id = 0;
  CHECK(same_bytes(records_of(columns), expected));
}

TEST_CASE("a mapped column is a span, and bars other use while it lives") {
  clsoa::soa_vector<Light> lights(100, light_number(1));
  {
    const auto intensities = lights.map(&Light::intensity);
    std::iota(intensities.span().begin(), intensities.span().end(), 0.F);
    check_error([&] { light_kernel("dim")(100, lights, 2); }, {"Light::intensity is mapped"});
    check_error([&] { (void)lights.read(); }, {"mapped"});
    check_error([&] { lights.set(99, light_number(2)); }, {"mapped"});
    CHECK(std::as_const(lights).map<cl_float3>(&Light::pos)[99].s[2] == light_number(1).pos.z);
  }
  light_kernel("dim")(100, lights, 2);
  {
    const auto intensities = std::as_const(lights).map(&Light::intensity);
    CHECK(lights.read()[99].intensity == intensities[99]);
    check_error([&] { lights[99].intensity = 0; }, {"Light::intensity is mapped"});
    check_error([&] { (void)lights.write(99, 1); }, {"Light::intensity is mapped"});
  }
  CHECK(lights[99].intensity == 198);
  check_error([&] { (void)lights.map(&Light::pos); }, {"Light::pos", "map<cl_float3>"});
  clsoa::struct_of_arrays<Joined> joined(1);
  check_error([&] { (void)joined.map(&Joined::id); }, {"Joined::id", "shares its column"});
}

TEST_CASE("asynchronous transfers are ordered with launches and with each other") {
  const tiny_transfers tiny;
  constexpr std::size_t chunk = 300;
  const std::size_t chunks = on_simulator() ? 4 : 60;
  std::vector<Light> expected = numbered_lights(chunks * chunk);
  std::vector<Light> results(expected.size());
  std::array both{clsoa::struct_of_arrays<Light>(chunk), clsoa::struct_of_arrays<Light>(chunk)};
  const auto dim = light_kernel("dim");
  for (std::size_t k = 0; k < chunks; ++k) {
    auto& columns = both.at(k % 2);
    columns.upload_async(std::span(expected).subspan(k * chunk, chunk));
    dim(chunk, columns, 0.5);
    columns.download_async(std::span(results).subspan(k * chunk, chunk));
  }
  clsoa::default_queue().finish();
  for (Light& each : expected) each.intensity *= 0.5F;
  CHECK((results == expected));
}

TEST_CASE("asynchronous transfers of any size and kind may be under way together") {
  const tiny_transfers tiny;
  const std::vector<std::size_t> sizes{2000, 90, 585, 3, 586, 1171, 74, 0, 300, 1500, 147, 900};
  struct stream {
    explicit stream(std::size_t size, unsigned seed)
        : records(random_records<Light>(size, seed)), values(random_records<int>(size, seed)) {}
    std::vector<Light> records, records_back = std::vector<Light>(records.size());
    std::vector<int> values, values_back = std::vector<int>(values.size());
    clsoa::struct_of_arrays<Light> converted{records.size()};
    clsoa::struct_of_arrays<int> verbatim{values.size()};
  };
  std::deque<stream> streams;
  std::deque<clsoa::pinned> pins;
  for (unsigned k = 0; k < sizes.size(); ++k) {
    const stream& added = streams.emplace_back(sizes[k], k);
    if (k % 2 == 1) pins.emplace_back(clsoa::default_queue(), added.records);
    if (k % 3 == 0) pins.emplace_back(clsoa::default_queue(), added.records_back);
    if (k % 4 == 0) pins.emplace_back(clsoa::default_queue(), added.values);
  }
  for (stream& each : streams) {
    each.converted.upload_async(each.records);
    each.verbatim.upload_async(each.values);
  }
  for (stream& each : streams) {
    each.verbatim.download_async(each.values_back);
    each.converted.download_async(each.records_back);
  }
  clsoa::default_queue().finish();
  for (const stream& each : streams) {
    CHECK(same_bytes(each.records_back, each.records));
    CHECK((each.values_back == each.values));
    CHECK(each.verbatim.transfers().bytes_uploaded == each.values.size() * sizeof(int));
  }
}

TEST_CASE("an asynchronous transfer passes those that wait for a kernel", "[slow]") {
  const tiny_transfers tiny;
  const clsoa::queue on(fresh_native_queue());
  const auto dim = clsoa::build<Light>(on, light_source).kernel("dim");
  const std::size_t count = GENERATE(10, 1000);
  std::vector results(4, numbered_lights(count));
  std::vector containers(results.size(), clsoa::struct_of_arrays<Light>(on, count));
  for (auto& each : containers) each.upload(results[0]);
  REQUIRE(dim(count, containers[0], 2).wait() == CL_SUCCESS);

  cl::UserEvent later(on.context());
  const std::vector<cl::Event> awaited{later};
  on.native().enqueueBarrierWithWaitList(&awaited);
  for (std::size_t k = 1; k < containers.size(); ++k) {
    dim(count, containers[k], 2);
    containers[k].download_async(results[k]);
  }
  CHECK(containers[0].download_async(results[0]).wait() == CL_SUCCESS);
  later.setStatus(CL_COMPLETE);
  on.finish();
  for (const auto& each : results) CHECK(each[9].intensity == 2 * light_number(9).intensity);
}

TEST_CASE("a blocking transfer or a mapping may follow an asynchronous one at once", "[slow]") {
  const std::vector<Light> given = random_records<Light>(100'000, 3);
  clsoa::struct_of_arrays<Light> columns(given.size());
  std::vector<Light> found(given.size());
  for (int round = 0; round < 20; ++round) {
    columns.upload_async(given);
    columns.download(found);
    REQUIRE(same_bytes(found, given));
    columns.download_async(found);
    const auto powers = std::as_const(columns).map(&Light::intensity);
    REQUIRE(std::bit_cast<int>(powers[7]) == std::bit_cast<int>(given[7].intensity));
  }
}

TEST_CASE("an empty asynchronous transfer ends after those before it", "[slow]") {
  const std::vector<Light> expected = numbered_lights(1000000);
  clsoa::struct_of_arrays<Light> columns(expected.size());
  std::vector<Light> results(expected.size());
  columns.upload(expected);
  columns.download_async(results);
  REQUIRE(columns.download_async(std::span(results).first(0)).wait() == CL_SUCCESS);
  CHECK(results.back() == expected.back());
}

TEST_CASE("transfers and launches wait for the program's event without blocking it", "[slow]") {
  const clsoa::queue on(fresh_native_queue());
  const auto dim = clsoa::build<Light>(on, light_source).kernel("dim");
  clsoa::struct_of_arrays<Light> columns(on, 50);
  std::vector<Light> source(50);
  std::vector<Light> results(50);

  cl::UserEvent gate(on.context());
  on.wait_for(gate);
  columns.upload_async(source);
  dim(50, columns, 2);
  const cl::Event done = columns.download_async(results);
  source[49] = light_number(1);
  gate.setStatus(CL_COMPLETE);
  REQUIRE(done.wait() == CL_SUCCESS);
  CHECK(results[49].intensity == 28);
}

TEST_CASE("transfers at full size pass through several windows", "[slow]") {
  const std::vector<Light> expected = numbered_lights(4000001);
  clsoa::struct_of_arrays<Light> columns(expected.size());
  columns.upload(expected);
  columns.get_queue().trim();
  CHECK(holds(columns, expected));
}
