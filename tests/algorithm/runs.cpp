// The algorithms that find records, and those that work on runs and segments of them.

#include "algorithm/fixtures.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace {

struct Offset {
  float x, y;
};

struct Hit {
  int cell;
  float energy;
  std::uint32_t mask;
  Offset at;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): NaNs must be equal too
  friend bool operator==(const Hit& a, const Hit& b) { return std::memcmp(&a, &b, sizeof a) == 0; }
};

struct Entry {
  char digest[32];
  int n;
};

/// Reflection sees none of its members.
class OpaqueEntry {
 public:
  OpaqueEntry() = default;
  explicit OpaqueEntry(int number) : digest{}, n(number) {}
  char digest[32];
  int n;
};

/// Cells come in runs of about `run` records. Energies are small whole numbers, whose sums are
/// exact.
std::vector<Hit> random_hits(std::size_t count, unsigned run) {
  std::mt19937 random(run);
  std::vector<Hit> hits(count);
  int cell = 0;
  for (Hit& each : hits) {
    if (random() % run == 0) cell = (cell + 1 + static_cast<int>(random() % 3)) % 5;
    const auto real = [&] { return static_cast<float>(random() % 16) - 8; };
    each = {cell, real(), static_cast<std::uint32_t>(random()), {real(), real()}};
  }
  return hits;
}

/// The hits, after a plain kernel has given them the layout.
clsoa::soa_vector<Hit> laid_out(const std::vector<Hit>& hits, std::string_view layout) {
  static const clsoa::kernel touch = clsoa::build(R"(
    typedef struct { int cell; float energy; uint mask; struct { float x, y; } at; } Hit;
    kernel void touch(global Hit* hits) { hits[get_global_id(0)].cell *= 1; })")
                                         .kernel("touch");
  clsoa::soa_vector<Hit> result = vector_of(hits);
  result.set_layout(layout);
  touch(result.size(), result);
  return result;
}

/// The high half of a mask is a factor and the low half a term, and this applies `a` and then `b`.
constexpr std::string_view composition =
    "(a >> 16) * (b >> 16) << 16 | ((a & 0xFFFF) * (b >> 16) + b & 0xFFFF)";
std::uint32_t compose(std::uint32_t a, std::uint32_t b) {
  return (a >> 16) * (b >> 16) << 16 | (((a & 0xFFFF) * (b >> 16) + b) & 0xFFFF);
}

/// Odd factors keep every record's mark on the result.
std::vector<Hit> with_odd_factors(std::vector<Hit> hits) {
  for (Hit& each : hits) each.mask |= 1U << 16;
  return hits;
}

template <class Value, class Fold>
std::pair<std::vector<int>, std::vector<Value>> fold_runs(const std::vector<Hit>& hits,
                                                          Value Hit::*field, Fold fold) {
  std::pair<std::vector<int>, std::vector<Value>> runs;
  for (const Hit& each : hits) {
    if (runs.first.empty() || runs.first.back() != each.cell) {
      runs.first.push_back(each.cell);
      runs.second.push_back(each.*field);
    } else {
      runs.second.back() = fold(runs.second.back(), each.*field);
    }
  }
  return runs;
}

}  // namespace

TEST_CASE("min_element and max_element give the first such record") {
  const small_scale scale(EACH_PATH);
  const std::vector<Hit> hits = random_hits(many(), 4);
  const clsoa::soa_vector<Hit> records = laid_out(hits, GENERATE("columns", "declared"));
  const auto index_of = [&](auto found) { return static_cast<std::size_t>(found - hits.begin()); };
  CHECK(clsoa::min_element(records, &Hit::energy) ==
        index_of(std::ranges::min_element(hits, {}, &Hit::energy)));
  CHECK(clsoa::max_element(records, &Hit::mask) ==
        index_of(std::ranges::max_element(hits, {}, &Hit::mask)));
}

TEST_CASE("min_element skips NaNs, and gives the size if nothing is left") {
  const float nan = std::nanf("");
  const clsoa::soa_vector<float> mixed{nan, 0.F, -0.F, INFINITY, -nan, INFINITY};
  CHECK((clsoa::min_element(mixed) == 1 && clsoa::max_element(mixed) == 3));
  CHECK(clsoa::min_element(clsoa::soa_vector<float>{nan, nan}) == 2);
  CHECK(clsoa::max_element(clsoa::soa_vector<float>{}) == 0);
  CHECK(clsoa::min_element(clsoa::soa_vector<std::uint64_t>{UINT64_MAX, UINT64_MAX}) == 0);
}

TEST_CASE("combine keeps the records' order", "[sizes]") {
  const small_scale scale(EACH_PATH);
  const std::vector<Hit> hits = with_odd_factors(random_hits(GENERATE(0, 1, many()), 1));
  std::uint32_t expected = 1U << 16;
  for (const Hit& each : hits) expected = compose(expected, each.mask);
  CHECK(clsoa::reduce(arrays_of(hits), &Hit::mask, clsoa::combine(composition, 1U << 16)) ==
        expected);
}

TEST_CASE("combine narrows neither the field nor the identity") {
  const clsoa::soa_vector<std::uint64_t> wide{1ULL << 40, 2};
  CHECK(clsoa::reduce(wide, clsoa::combine("a | b", 0U)) == (1ULL << 40) + 2);
  const clsoa::soa_vector<std::uint8_t> narrow{200, 100};
  CHECK(clsoa::reduce(narrow, clsoa::combine("a * b", 1)) == 20000);
  const clsoa::soa_vector<clsoa::float3> vectors{{1, 2, 3}, {0.5F, 4, 2}};
  CHECK(clsoa::reduce(vectors, clsoa::combine("a * b", 1)) == clsoa::float3{0.5F, 8, 6});
  CHECK(clsoa::reduce(clsoa::soa_vector<clsoa::float3>(), clsoa::combine("a * b", 1)) ==
        clsoa::float3{1, 1, 1});
}

TEST_CASE("results of one or two bytes are combined") {
  struct Sample {
    int cell;
    short level;
    bool is_valid;
  };
  clsoa::soa_vector<Sample> samples;
  for (short k = 0; k < 300; ++k) samples.push_back({k / 100, static_cast<short>(-k), k != 150});
  CHECK_FALSE(clsoa::reduce(samples, &Sample::is_valid, clsoa::combine("a && b", true)));
  CHECK(clsoa::reduce(samples, &Sample::is_valid, clsoa::combine("a || b", false)));

  clsoa::soa_vector<int> cells;
  clsoa::soa_vector<short> levels;
  clsoa::reduce_by_key(samples, &Sample::cell, &Sample::level, cells, levels, clsoa::min);
  CHECK(std::ranges::equal(levels.read(), std::array{-99, -199, -299}));
  clsoa::soa_vector<bool> valid;
  clsoa::reduce_by_key(samples, &Sample::cell, &Sample::is_valid, cells, valid, clsoa::min);
  CHECK(std::ranges::equal(valid.read(), std::array{true, false, true}));
}

TEST_CASE("a mistake in combine is reported against its text") {
  const clsoa::soa_vector<int> numbers{1, 2};
  check_error([&] { (void)clsoa::reduce(numbers, clsoa::combine("a +\n c", 0)); },
              {"reduce", ":2:", "'c'"});
  check_error([&] { (void)clsoa::reduce(numbers, clsoa::combine("a); } (b", 0)); },
              {"closes nothing"});
}

TEST_CASE("reduce_by_key gives each run's key and result, as a loop does", "[sizes]") {
  const small_scale scale(EACH_PATH);
  const std::vector<Hit> hits = with_odd_factors(random_hits(many(), GENERATE(1, 9, 1000000)));
  const clsoa::soa_vector<Hit> records = vector_of(hits);
  clsoa::soa_vector<int> cells;
  clsoa::struct_of_arrays<float> sums;
  const auto [keys, totals] = fold_runs(hits, &Hit::energy, std::plus());
  for (int call = 0; call < 2; ++call) {  // The second finds room for its results.
    CHECK(clsoa::reduce_by_key(records, &Hit::cell, &Hit::energy, cells, sums) == keys.size());
    CHECK((holds(cells, keys) && holds(sums, totals)));
  }
  clsoa::soa_vector<std::uint32_t> masks;
  clsoa::reduce_by_key(records, &Hit::cell, &Hit::mask, cells, masks,
                       clsoa::combine(composition, 1U << 16));
  CHECK(holds(masks, fold_runs(hits, &Hit::mask, compose).second));
}

TEST_CASE("reduce_by_key is right on the device's own path, call after call", "[slow]") {
  clsoa::soa_vector<int> cells;
  clsoa::soa_vector<float> sums;
  for (const unsigned run : {1U, 30U, 4000000000U}) {
    const std::vector<Hit> hits = random_hits(1000000 - run % 7, run);
    const auto [keys, totals] = fold_runs(hits, &Hit::energy, std::plus());
    clsoa::reduce_by_key(vector_of(hits), &Hit::cell, &Hit::energy, cells, sums);
    CHECK((holds(cells, keys) && holds(sums, totals)));
  }
}

TEST_CASE("reduce_by_key takes paths, min and max, any layout, and no records") {
  const std::vector<Hit> hits{
      {1, 1, 0, {0, 5}}, {1, 2, 0, {0, -6}}, {2, 3, 0, {0, 7}}, {1, 4, 0, {1, 8}}};
  clsoa::soa_vector<Hit> records = laid_out(hits, GENERATE("declared", "cell at"));
  clsoa::soa_vector<int> cells;
  clsoa::soa_vector<float> keys;
  clsoa::soa_vector<float> results;
  CHECK(clsoa::reduce_by_key(records, &Hit::cell, &Hit::energy, cells, results) == 3);
  CHECK((holds(cells, std::vector{1, 2, 1}) && holds(results, std::vector<float>{3, 3, 4})));
  clsoa::reduce_by_key(records, clsoa::path(&Hit::at, &Offset::x),
                       clsoa::path(&Hit::at, &Offset::y), keys, results, clsoa::min);
  CHECK((holds(keys, std::vector<float>{0, 1}) && holds(results, std::vector<float>{-6, 8})));
  check_error([&] { clsoa::reduce_by_key(records, &Hit::energy, &Hit::energy, keys, cells); },
              {"results of float cannot be kept as int"});
  records.clear();
  CHECK(clsoa::reduce_by_key(records, &Hit::cell, &Hit::energy, cells, results) == 0);
  CHECK((cells.empty() && results.empty()));
}

TEST_CASE("unique keeps the first of each run, as std::unique does") {
  const small_scale scale(EACH_PATH);
  std::vector<Hit> hits = random_hits(many(), 3);
  clsoa::soa_vector<Hit> records = laid_out(hits, GENERATE("columns", "declared"));
  hits.erase(std::ranges::unique(hits, {}, &Hit::cell).begin(), hits.end());
  CHECK(clsoa::unique(records, &Hit::cell) == hits.size());
  CHECK(holds(records, hits));
}

TEST_CASE("unique compares as == does, in every lane") {
  clsoa::soa_vector<float> reals{0.F, -0.F, std::nanf(""), std::nanf(""), 1, 1};
  CHECK(clsoa::unique(reals) == 4);
  clsoa::soa_vector<clsoa::float3> vectors{{1, 2, 3}, {1, 2, 3}, {1, 2, 4}};
  CHECK((clsoa::unique(vectors) == 2 && vectors[1].z == 4));
  reals.clear();
  CHECK(clsoa::unique(reals) == 0);
}

TEMPLATE_TEST_CASE("an array is a key, compared element by element", "", Entry, OpaqueEntry) {
  std::mt19937 random(1);
  std::vector<TestType> entries(60, TestType{});
  for (TestType& each : entries) {
    each.n = static_cast<int>(&each - entries.data());
    each.digest[0] = static_cast<char>(random() % 2);
    each.digest[31] = static_cast<char>(random() % 5 * 60);
  }
  clsoa::soa_vector<TestType> records = vector_of(entries);
  const clsoa::sort_order order = GENERATE(clsoa::ascending, clsoa::descending);
  const auto digest = [](const TestType& each) { return std::to_array(each.digest); };
  std::ranges::stable_sort(entries, [&](const TestType& a, const TestType& b) {
    return order == clsoa::ascending ? digest(a) < digest(b) : digest(b) < digest(a);
  });
  clsoa::sort(records, &TestType::digest, order);
  CHECK(holds_bytes(records, entries));
  entries.erase(std::ranges::unique(entries, {}, digest).begin(), entries.end());
  clsoa::unique(records, &TestType::digest);
  CHECK(holds_bytes(records, entries));
}

TEST_CASE("sort_segments sorts each segment as std::stable_sort does") {
  std::vector<std::uint32_t> starts{0, 0, 1, 8, 8};
  starts.push_back(static_cast<std::uint32_t>(8 + many()));
  for (int k = 0; k < 300; ++k) starts.push_back(starts.back() + k % 2);
  std::vector<Hit> hits = random_hits(starts.back(), 2);
  clsoa::soa_vector<Hit> records = laid_out(hits, GENERATE("columns", "declared"));
  for (std::size_t k = 1; k < starts.size(); ++k) {
    std::ranges::stable_sort(hits.begin() + starts[k - 1], hits.begin() + starts[k], std::greater(),
                             &Hit::energy);
  }
  clsoa::sort_segments(records, vector_of(starts), &Hit::energy, clsoa::descending);
  CHECK(holds(records, hits));
}

TEST_CASE("sort_segments refuses starts that do not cover the records in order") {
  using list = std::vector<std::uint32_t>;
  const list starts = GENERATE(list{}, list{1, 3}, list{0, 2}, list{0, 4}, list{0, 2, 1, 3});
  clsoa::soa_vector<int> numbers{3, 2, 1};
  check_error([&] { clsoa::sort_segments(numbers, vector_of(starts)); },
              {"sort_segments", "never fall"});
  CHECK(holds(numbers, std::vector{3, 2, 1}));
}

TEST_CASE("a path names a nested field wherever a field is taken") {
  constexpr auto y = clsoa::path(&Hit::at, &Offset::y);
  auto records = arrays_of(std::vector<Hit>{{1, 0, 0, {0, 5}}, {2, 0, 0, {0, 3}}});
  clsoa::sort(records, y, &Hit::cell);
  CHECK((clsoa::reduce(records, y, clsoa::sum) == 8 && clsoa::max_element(records, y) == 1));
  std::array<float, 2> values{};
  records.download(y, values);
  CHECK(values == std::array<float, 2>{3, 5});
  records.upload(y, std::array<float, 2>{6, 7});
  light_kernel("scale")(2, records.field(y), 2.F);
  std::vector<Hit> found(2);
  records.download(found, {y});
  CHECK((found[1].at.y == 14 && found[1].cell == 0 && records.map(y)[0] == 12));
}

TEST_CASE("copy_if gives every match, whether or not its output was as long before") {
  const std::vector<Hit> hits = random_hits(many(), 2);
  const clsoa::soa_vector<Hit> records = vector_of(hits);
  clsoa::soa_vector<Hit> kept;
  for (const float least : {4.F, 4.F, -3.F, 6.F, 9.F, -9.F}) {
    std::vector<Hit> expected = hits;
    std::erase_if(expected, [&](const Hit& each) { return each.energy < least; });
    CHECK(clsoa::copy_if(records, kept, "r.energy >= least", clsoa::arg("least", least)) ==
          expected.size());
    CHECK(holds(kept, expected));
  }
}
