#include "algorithm/fixtures.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

namespace {

template <class Key>
bool comes_before(Key a, Key b, bool descending) {
  if constexpr (!std::is_integral_v<Key>) {
    const bool a_is_nan = std::isnan(static_cast<double>(a));
    if (a_is_nan || std::isnan(static_cast<double>(b))) return !a_is_nan;
  }
  return descending ? b < a : a < b;
}

template <class T, class Key>
std::vector<T> sorted_by(std::vector<T> records, Key key, bool descending = false) {
  // Sorting indices keeps this to one instance of std::stable_sort.
  std::vector<std::size_t> order(records.size());
  std::iota(order.begin(), order.end(), 0);
  const std::function<bool(std::size_t, std::size_t)> less = [&](std::size_t a, std::size_t b) {
    return comes_before(std::invoke(key, records[a]), std::invoke(key, records[b]), descending);
  };
  std::stable_sort(order.begin(), order.end(), less);
  std::vector<T> result;
  result.reserve(order.size());
  for (const std::size_t index : order) result.push_back(records[index]);
  return result;
}

template <class Key>
struct Keyed {
  Key key;
  std::uint32_t id;
};

template <class Key>
void check_key_type(std::size_t count = many()) {
  std::vector<Keyed<Key>> records = random_bits<Keyed<Key>>(count);
  for (std::uint32_t k = 0; k < records.size(); ++k) {
    records[k].id = k;
    if constexpr (std::is_same_v<Key, bool>) records[k].key = k * k % 7 < 2;
    if (k % 3 == 2) records[k].key = records[k / 2].key;
  }
  const auto same = [](const Keyed<Key>& a, const Keyed<Key>& b) {
    const auto bytes = [](const Key& key) { return std::as_bytes(std::span(&key, 1)); };
    return a.id == b.id && std::ranges::equal(bytes(a.key), bytes(b.key));
  };
  auto device = arrays_of(records);
  clsoa::sort(device, &Keyed<Key>::key, clsoa::descending);
  records = sorted_by(records, &Keyed<Key>::key, true);
  CHECK(std::ranges::equal(records_of(device), records, same));
  clsoa::sort(device, &Keyed<Key>::key);
  CHECK(std::ranges::equal(records_of(device), sorted_by(records, &Keyed<Key>::key), same));
}

cl::Buffer buffer_of(std::vector<float> values) {
  return {clsoa::default_queue().context(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float),
          values.data()};
}

std::vector<float> floats_in(const cl::Buffer& buffer, std::size_t count) {
  std::vector<float> values(count);
  clsoa::default_queue().native().enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(float),
                                                    values.data());
  return values;
}

}  // namespace

TEST_CASE("sort agrees with std::stable_sort at every size", "[sizes]") {
  std::vector<std::size_t> sizes{0, 1, 2, 63, 64, 65, 1009};
  if (!on_simulator()) sizes.insert(sizes.end(), {4095, 4096, 4097, 8193, 100003});
  for (const std::size_t size : sizes) {
    INFO(size);
    const auto records = random_bits<Light>(size);
    auto lights = vector_of(records);
    clsoa::sort(lights, &Light::intensity);
    CHECK(holds_bytes(lights, sorted_by(records, &Light::intensity)));
  }
}

TEST_CASE("sort is stable however the keys are skewed") {
  const small_scale scale(EACH_PATH);
  for (const std::uint32_t mask : {~0U, 0U, 0x00010100U}) {
    auto records = random_bits<Pair>(many(), mask);
    for (Pair& each : records) each.a = (each.b % 8 == 0 ? each.a : each.a >> 30) & mask;
    auto pairs = arrays_of(records);
    clsoa::sort(pairs, &Pair::a);
    CHECK(holds_bytes(pairs, sorted_by(records, &Pair::a)));
  }
}

TEST_CASE("every kind of scalar is a key, in either order") {
  check_key_type<std::int8_t>();
  check_key_type<bool>();
  check_key_type<clsoa::half>();
  if (on_simulator()) return;
  check_key_type<std::uint16_t>();
  check_key_type<std::int32_t>();
  check_key_type<float>();
  check_key_type<std::int64_t>();
  check_key_type<double>();
}

TEST_CASE("a few records are sorted by comparing every pair of keys") {
  const small_scale scale(device_path::portable);
  check_key_type<std::int8_t>(33);
  check_key_type<double>(300);

  auto lights = random_bits<Light>(100);
  for (std::size_t k = 0; k < lights.size(); ++k) {
    lights[k].color.x = static_cast<float>(k % 3);
    lights[k].intensity = static_cast<float>(k % 7);
  }
  auto device = vector_of(lights);
  clsoa::sort(device, &Light::color, &clsoa::float3::x, &Light::intensity);
  std::ranges::stable_sort(
      lights, {}, [](const Light& each) { return std::pair(each.color.x, each.intensity); });
  CHECK(holds_bytes(device, lights));

  const auto particles = random_particles(50);
  auto mixed = vector_of(particles);
  clsoa::sort(mixed, &Particle::mass);
  CHECK(holds_bytes(mixed, sorted_by(particles, &Particle::mass)));
}

TEST_CASE("zeros sort as equal and NaNs last") {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<Keyed<float>> given{{0.F, 0}, {-0.F, 1}, {nan, 2},
                                        {-1, 3},  {-nan, 4}, {0.F, 5}};
  auto records = vector_of(given);
  clsoa::sort(records, &Keyed<float>::key);
  CHECK(holds_bytes(records,
                    std::vector{given[3], given[0], given[1], given[5], given[2], given[4]}));
  clsoa::sort(records, &Keyed<float>::key, clsoa::descending);
  CHECK(holds_bytes(records,
                    std::vector{given[0], given[1], given[5], given[3], given[2], given[4]}));
}

TEST_CASE("sort moves arrays, vectors, and packed and interleaved columns") {
  const small_scale scale(EACH_PATH);
  const auto payloads = random_bits<Payload>(many());
  auto wide = arrays_of(payloads);
  clsoa::sort(wide, &Payload::a);
  CHECK(holds_bytes(wide, sorted_by(payloads, &Payload::a)));

  const auto particles = random_particles(many());
  auto mixed = vector_of(particles);
  clsoa::sort(mixed, &Particle::mass);
  CHECK(holds_bytes(mixed, sorted_by(particles, &Particle::mass)));
}

TEST_CASE("sort takes several keys, nested fields, lanes and computed values") {
  auto expected = random_particles(many() / 2);
  auto particles = vector_of(expected);
  clsoa::sort(particles, &Particle::alive, clsoa::descending, &Particle::cell, &Point::y,
              &Particle::vel, &clsoa::float3::z, clsoa::ascending);
  std::ranges::stable_sort(expected, {}, [](const Particle& each) {
    return std::tuple(!each.alive, each.cell.y, each.vel.z);
  });
  CHECK(holds_bytes(particles, expected));

  clsoa::sort(particles,
              clsoa::computed<float>("r.corners[1].x * scale", clsoa::arg("scale", -1.F)));
  CHECK(holds_bytes(particles,
                    sorted_by(expected, [](const Particle& each) { return -each.corners[1].x; })));

  clsoa::soa_vector<float> bare{3, -1, 2};
  clsoa::sort(bare);
  CHECK(holds(bare, std::vector<float>{-1, 2, 3}));
  clsoa::sort(bare, clsoa::descending);
  CHECK(holds(bare, std::vector<float>{3, 2, -1}));

  check_error(
      [&] {
        clsoa::sort(particles, &Particle::pos, &clsoa::float3::x,
                    clsoa::computed<int>("r.nothing"));
      },
      {"sort of", "nothing"});
}

TEST_CASE("sort_by_key takes keys from a container or a buffer") {
  const auto given = random_bits<Contact>(300);
  const auto key_of = [](const Contact& each) { return static_cast<float>(each.index1 % 50); };
  std::vector<float> keys(given.size());
  std::ranges::transform(given, keys.begin(), key_of);
  const auto expected = sorted_by(given, key_of);
  const auto sorted_keys = sorted_by(keys, std::identity());

  auto contacts = vector_of(given);
  auto key_vector = vector_of(keys);
  const cl::Buffer buffer = buffer_of(keys);
  SECTION("a container, which is sorted too") {
    clsoa::sort_by_key(key_vector, contacts);
    CHECK(holds(key_vector, sorted_keys));
    CHECK(holds_bytes(contacts, expected));
  }
  SECTION("a const container") {
    clsoa::sort_by_key(std::as_const(key_vector), contacts, clsoa::descending);
    CHECK(holds(key_vector, keys));
    CHECK(holds_bytes(contacts, sorted_by(given, key_of, true)));
  }
  SECTION("a raw handle") {
    clsoa::sort_by_key<float>(buffer.get(), contacts);
    CHECK(floats_in(buffer, keys.size()) == sorted_keys);
    CHECK(holds_bytes(contacts, expected));
  }
  SECTION("a const buffer") {
    clsoa::sort_by_key<const float>(buffer, contacts);
    CHECK(floats_in(buffer, keys.size()) == keys);
    CHECK(holds_bytes(contacts, expected));
  }
  SECTION("too few") {
    key_vector.pop_back();
    check_error([&] { clsoa::sort_by_key(key_vector, contacts); }, {"300 records", "299 keys"});
    check_error([&] { clsoa::sort_by_key<double>(buffer, contacts); }, {"keys", "1200", "2400"});
    CHECK(holds_bytes(contacts, given));
  }
}

TEST_CASE("adopted buffers are sorted in place, and never become scratch memory") {
  const cl::Buffer mine = buffer_of({3, 1, 2});
  auto lights =
      clsoa::struct_of_arrays<Light>::adopt(clsoa::default_queue(), 3, {{&Light::intensity, mine}});
  clsoa::sort(lights, &Light::intensity);
  CHECK(floats_in(mine, 3) == std::vector<float>{1, 2, 3});

  // Too small for the result, it is let go.
  CHECK(clsoa::copy_if(vector_of(numbered_lights(4)), lights, "true") == 4);
  clsoa::soa_vector<float> other{9, 8, 7};
  clsoa::sort(other);
  CHECK(holds(lights, numbered_lights(4)));
  CHECK(floats_in(mine, 3) == std::vector<float>{1, 2, 3});
}

TEST_CASE("bin sorts by cell and gives each cell's start") {
  const std::uint32_t cell_count = GENERATE(1U, 300U);
  auto records = random_bits<Contact>(many());
  for (Contact& each : records) each.index2 = each.index2 % cell_count / 2 * 2;
  auto contacts = vector_of(records);
  clsoa::soa_vector<std::uint32_t> starts;
  clsoa::bin(contacts, starts, cell_count, &Contact::index2);

  std::vector<std::uint32_t> expected(cell_count + 1);
  for (const Contact& each : records) ++expected[each.index2 + 1];
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  CHECK(holds(starts, expected));
  records = sorted_by(records, &Contact::index2);
  CHECK(holds_bytes(contacts, records));

  check_error([&] { clsoa::bin(contacts, starts, 9, clsoa::computed<int>("i == 5 ? -3 : 0")); },
              {"cell -3 is out of range for 9 cells"});
  CHECK(holds(starts, expected));
  CHECK(holds_bytes(contacts, records));

  contacts.clear();
  clsoa::bin(contacts, starts, 2, &Contact::index2);
  CHECK(holds(starts, std::vector<std::uint32_t>{0, 0, 0}));
}

TEST_CASE("millions of records sort at the device's own scale", "[slow]") {
  std::vector<Contact> records(std::size_t{1} << 22);
  std::mt19937 random(7);
  for (std::uint32_t k = 0; k < records.size(); ++k) {
    const auto key = static_cast<std::uint32_t>(random() >> random() % 32);
    records[k] = {key, k, {{static_cast<cl_short>(k), 1, 2, 3}}};
  }
  auto contacts = arrays_of(records);
  clsoa::sort(contacts, &Contact::index1);

  // In strict order, and each record is one of those given: so they are the same records.
  using words = std::array<std::uint32_t, 4>;
  const std::vector<Contact> found = records_of(contacts);
  std::size_t faults = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    const Contact& each = found[k];
    faults += std::bit_cast<words>(each) != std::bit_cast<words>(records.at(each.index2));
    if (k == 0) continue;
    const Contact& last = found[k - 1];
    faults += last.index1 == each.index1 ? last.index2 >= each.index2 : last.index1 > each.index1;
  }
  CHECK(found.size() == records.size());
  CHECK(faults == 0);
}
