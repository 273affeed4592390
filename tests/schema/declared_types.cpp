// Types that the program describes by hand: member lists, and vectors with more bytes than lanes.

#include "layout/grouped_layout.hpp"
#include "support/support.hpp"

#include <algorithm>

struct Interval {
  float low, high;
};
struct Serial {
  int serial = 0;
};
struct Extent {
  int layer = 0;
  Interval reach{};
};
struct Probe : Serial, Extent {
  explicit Probe(float x = 0) : heading{x, 0, 0} {}
  float gain = 2;
  clsoa::float3 heading;
  short samples[3]{1, 2, 3};
};
BOOST_HANA_ADAPT_STRUCT(Probe, samples, gain, heading, reach, serial);

struct Reading {
  int unit;
  union {
    float level;
    std::uint16_t codes[4];
  };
};
struct Ambiguous : Reading {};
struct Repeated : Reading {};
BOOST_HANA_ADAPT_STRUCT(Reading, unit, level);
BOOST_HANA_ADAPT_STRUCT(Ambiguous, unit, level, codes);
BOOST_HANA_ADAPT_STRUCT(Repeated, unit, level, unit);

struct Station {
  int number;
  Reading last;
};

struct Marked {
  float x, y, z;
  int mark;
  friend bool operator==(const Marked&, const Marked&) = default;
};
template <>
struct clsoa::vector_traits<Marked> : clsoa::vector_of<float, 3> {};

struct Frame {
  Marked axes[2];
  friend bool operator==(const Frame&, const Frame&) = default;
};
template <>
struct clsoa::vector_traits<Frame> : clsoa::vector_of<float, 3, 2> {};

struct Rotation {
  float cells[4];
  int steps;
  friend bool operator==(const Rotation&, const Rotation&) = default;
};
template <>
struct clsoa::vector_traits<Rotation> : clsoa::vector_of<float, 2, 2> {};

struct Digits {
  std::uint8_t lanes[5];
  std::uint8_t checks[2];
  friend bool operator==(const Digits&, const Digits&) = default;
};
template <>
struct clsoa::vector_traits<Digits> : clsoa::vector_of<std::uint8_t, 5> {};

struct Annotated {
  float x, y;
  char note[200];
};
template <>
struct clsoa::vector_traits<Annotated> : clsoa::vector_of<float, 2> {};

struct Weighted {
  float x, y, z, weight;
  friend bool operator==(const Weighted&, const Weighted&) = default;
};

struct Joint {
  int rank;
  Marked at;
  Frame frame;
  Rotation turns[2];
  Digits digits;
  Weighted from_struct;
  float from_array[4];
  clsoa::float4 from_vector;
  friend bool operator==(const Joint&, const Joint&) = default;
};
template <>
struct clsoa::record_traits<Joint> {
  static constexpr auto options =
      clsoa::options(clsoa::vec3(&Joint::from_struct, &Joint::from_array, &Joint::from_vector));
};

struct alignas(16) Aligned {
  float x, y, z;
};
template <>
struct clsoa::vector_traits<Aligned> : clsoa::vector_of<float, 3> {
  static constexpr bool padded = true;
};

struct Padded {
  cl_float3 standard;
  Aligned own;
};
template <>
struct clsoa::record_traits<Padded> {
  static constexpr auto options = clsoa::options(clsoa::vec3(&Padded::standard));
};

struct Anchor {
  Marked at;
  float pull;
};

namespace {

/// The ranks descend, and every other value differs between records.
std::vector<Joint> numbered_joints(int count) {
  std::vector<Joint> joints;
  for (int n = 0; n < count; ++n) {
    const auto f = static_cast<float>(n);
    const auto low = static_cast<std::uint8_t>(n);
    joints.push_back({count - n,
                      {f, 1, 2, n + 100},
                      {{{f, 3, 4, n + 200}, {5, f, 6, n + 300}}},
                      {{{f, 7, 8, 9}, n + 400}, {{10, 11, f, 12}, n + 500}},
                      {{1, 2, 3, 4, low}, {low, 9}},
                      {f, 13, 14, f + 600},
                      {15, f, 16, f + 700},
                      {17, 18, f, f + 800}});
  }
  return joints;
}

}  // namespace

TEST_CASE("a member list may name vectors, arrays and structs at any offset, in any base") {
  clsoa::soa_vector<Probe> probes{Probe(1), Probe(5)};
  probes[1].reach = {10, 20};
  probes[1].serial = 7;
  probes[1].layer = 9;
  clsoa::build<Probe>(R"(
    kernel void k(SOA_PARAMS(Probe, v)) {
      SOA_VIEW(Probe, v);
      v.heading[1].z = v.heading[1].x * v.gain[1];
      v.reach.high[1] += v.reach.low[1];
      SOA_AT(v, samples, 1, 2) += v.serial[1];
    })")
      .kernel("k")(1, probes);
  const Probe& last = probes[1];
  CHECK(last.heading == clsoa::float3{5, 0, 10});
  CHECK((last.reach.high == 30 && last.samples[2] == 10 && last.layer == 9));
}

TEST_CASE("a member list may repeat a member, but not name two that share bytes") {
  check_error([] { (void)clsoa::prelude<Ambiguous>(); },
              {"Ambiguous::level and Ambiguous::codes share bytes", "list only one"});

  clsoa::soa_vector<Repeated> readings(1);
  readings[0].unit = 4;
  clsoa::for_each(readings, "r.level = r.unit++;");
  CHECK((readings[0].unit == 5 && readings[0].level == 4));
}

TEST_CASE("the unlisted half of a union travels with its record, and with a named member") {
  std::vector<Station> stations(2);
  stations[0].number = 2;
  stations[0].last.codes[3] = 77;
  clsoa::struct_of_arrays<Station> columns(2);
  columns.upload(stations, {&Station::number, &Station::last});
  clsoa::sort(columns, &Station::number);
  CHECK(records_of(columns)[1].last.codes[3] == 77);
}

TEST_CASE("bytes beyond the lanes stay with their record through a kernel and a sort") {
  const tiny_transfers tiny;
  std::vector<Joint> joints = numbered_joints(GENERATE(3, 200));
  clsoa::soa_vector<Joint> v(joints.begin(), joints.end());
  static const auto k = clsoa::build<Joint>(R"(
    kernel void k(SOA_PARAMS(Joint, v)) {
      SOA_VIEW(Joint, v);
      Joint j = Joint_load(v, get_global_id(0));
      j.at = j.frame[1] + j.from_struct + j.from_array + j.from_vector;
      j.turns[1][1].y = j.turns[0][1].x + j.digits[3];
      Joint_store(v, get_global_id(0), j);
    })")
                            .kernel("k");
  k(v.size(), v);
  clsoa::sort(v, &Joint::rank);

  for (Joint& each : joints) {
    const float f = each.at.x;
    each.at = {f + 37, 2 * f + 31, f + 36, each.at.mark};
    each.turns[1].cells[3] = 12;
  }
  std::ranges::reverse(joints);
  CHECK(holds(v, joints));
}

TEST_CASE("bytes beyond the lanes travel with their field, which is still one plain column") {
  const std::vector<Marked> marks{{1, 2, 3, 40}, {5, 6, 7, 80}};
  clsoa::struct_of_arrays<Anchor> anchors(2);
  anchors.upload(&Anchor::at, marks);
  clsoa::build<>("kernel void k(global float3* at) { at[get_global_id(0)] *= 2; }")
      .kernel("k")(2, anchors.field(&Anchor::at));
  CHECK(anchors.map(&Anchor::at)[1].z == 14);

  const std::vector<Marked> doubled{{2, 4, 6, 40}, {10, 12, 14, 80}};
  std::vector<Anchor> records(2, {{}, 9});
  anchors.download(records, {&Anchor::at});
  CHECK((records[1].at == doubled[1] && records[1].pull == 9));

  const clsoa::soa_vector<Anchor> v(records.begin(), records.end());
  std::vector<Marked> alone(2);
  v.download(&Anchor::at, alone);
  CHECK(alone == doubled);
}

TEST_CASE("a bare vector keeps the bytes beyond its lanes, and kernels get only the lanes") {
  clsoa::soa_vector<Marked> v{{3, 0, 0, 30}, {1, 0, 0, 10}, {2, 0, 0, 20}};
  clsoa::build<Anchor>(R"(
    kernel void k(global float3* v, SOA_BLOCK_PARAMS(Anchor, anchor)) {
      SOA_BLOCK(Anchor, anchor);
      v[get_global_id(0)] += anchor.at * anchor.pull;
    })")
      .kernel("k")(3, v, Anchor{{0, 1, 0, 99}, 2});
  clsoa::for_each(v, "r.z = by.y;", clsoa::arg("by", Annotated{0, 5, {}}));
  clsoa::sort(v, &Marked::x);
  CHECK(holds(v, std::vector<Marked>{{1, 2, 5, 10}, {2, 2, 5, 20}, {3, 2, 5, 30}}));
}

TEST_CASE("padding takes no column") {
  CHECK(clsoa::detail::traits_layout(clsoa::detail::schema_of<Padded>()).columns.size() == 2);
}
