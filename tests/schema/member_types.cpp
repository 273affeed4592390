// Every kind of member, through a kernel, under every layout.

#include "support/support.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace {

struct columns {
  static constexpr auto options = clsoa::options();
};
struct packed {
  static constexpr auto options = clsoa::options(clsoa::packed());
};
struct together {
  static constexpr auto options = clsoa::options(clsoa::together());
};
struct together_packed {
  static constexpr auto options = clsoa::options(clsoa::together(), clsoa::packed());
};

enum class Mode : std::uint8_t { off, on = 200 };
enum Offset : std::int16_t { back = -2 };
struct V {
  float x, y;
};
struct Link {
  int to;
  std::int64_t offset;
};

template <class Layout>
struct Padded {
  int id;
  cl_float2 uv;
};

template <class Layout>
struct Scalars {
  bool seen;
  Mode mode;
  Offset offset;
  std::int64_t a;
  long long b;
  std::size_t c;
  char letter;
  clsoa::half h;
  cl_ushort bits;
};

template <class Layout>
struct Nested {
  V pos, vel;
  int pos_x;
  int kernel, local, half, size, step;
};

template <class Layout>
struct Arrays {
  int n;
  Link links[26];
  float v[20];
  std::array<std::array<short, 3>, 2> m;
  clsoa::float3 pts[2];
};

template <class Layout>
struct Vectors {
  clsoa::uchar3 rgb;
  clsoa::float3 pos;
  char tag;
  clsoa::short3 cell;
  cl_int8 wide;
};

template <class Layout>
struct __attribute__((packed)) Misaligned {
  char tag;
  float mass;
  clsoa::float3 pos;
  std::int64_t id;
};

template <class Layout>
struct Doubles {
  char tag;
  double x;
  clsoa::double3 v;
};

/// Runs `body` on record i of `v`, for each i. The record type is called R.
template <class T>
void run(clsoa::soa_vector<T>& v, const std::string& body) {
  clsoa::build<T>(
      "kernel void k(SOA_PARAMS(R, v)) { SOA_VIEW(R, v); size_t i = get_global_id(0);\n" + body +
      "}")
      .kernel("k")(v.size(), v);
}

constexpr std::size_t count = 100;

}  // namespace

template <template <class> class Record, class Layout>
  requires std::is_empty_v<Layout>
struct clsoa::record_traits<Record<Layout>> : Layout {
  static constexpr auto name = "R";
};

#define UNDER_EACH_LAYOUT(title) \
  TEMPLATE_TEST_CASE(title, "", columns, packed, together, together_packed)

UNDER_EACH_LAYOUT("padding does not disturb fill, growth or a kernel") {
  const tiny_transfers tiny;
  clsoa::soa_vector<Padded<TestType>> v(3, {7, {{1, 2}}});
  run(v, "SOA_FIELD(v, id, i) += i;");
  v.resize(3 * count, {-1, {{3, 4}}});
  run(v, "SOA_FIELD(v, id, i) += i;");
  CHECK((v[2].id == 11 && v[2].uv.s[0] == 1 && v[2].uv.s[1] == 2));
  CHECK((v[299].id == 298 && v[299].uv.s[0] == 3 && v[299].uv.s[1] == 4));
}

UNDER_EACH_LAYOUT("bool, enums, wide integers, char and half keep their values") {
  const tiny_transfers tiny;
  constexpr std::int64_t big = (1LL << 40) + 1;
  clsoa::soa_vector<Scalars<TestType>> v;
  for (std::size_t i = 0; i < count; ++i) {
    v.push_back({true, Mode::on, back, big, -big, big, static_cast<char>(-3), 1.5F, 0x3E00});
  }
  run(v, R"(
    R r = R_load(v, i);
    bool same = r.seen == 1 && r.mode == 200 && r.offset == -2 && r.h == 1.5f && r.bits == 15872;
    r.seen = same ? 2 : 0;
    r.a += 1; r.b -= 1; r.c *= 2; r.h *= 3;
    r.bits = r.letter < 0;
    R_store(v, i, r);)");
  for (const auto& r : {v.get(1), v.back()}) {
    unsigned char seen = 0;
    std::memcpy(&seen, &r.seen, 1);
    CHECK(seen == 1);
    CHECK((r.mode == Mode::on && r.offset == back && r.letter == static_cast<char>(-3)));
    CHECK((r.a == big + 1 && r.b == -big - 1 && r.c == 2 * big && r.h == 4.5F));
    CHECK(r.bits == (std::is_signed_v<char> ? 1 : 0));
  }
}

UNDER_EACH_LAYOUT("nested and awkwardly named fields stay distinct") {
  clsoa::soa_vector<Nested<TestType>> v(count, {{1, 2}, {3, 4}, 5, 6, 7, 8, 9, 10});
  run(v, R"(
    V vel = R_load(v, i).vel;
    SOA_FIELD(v, pos.x, i) += vel.y;
    SOA_FIELD(v, pos_x, i) = SOA_FIELD(v, kernel_, i) * 1000 + SOA_FIELD(v, local_, i) * 100 +
                             SOA_FIELD(v, half_, i) * 10 + SOA_FIELD(v, size_, i);
    SOA_FIELD(v, step, i) += v.size;)");
  const auto& r = v.back();
  CHECK((r.pos.x == 5 && r.pos.y == 2 && r.vel.x == 3 && r.pos_x == 6789 && r.step == 110));
}

UNDER_EACH_LAYOUT("arrays are indexed at run time, through slices too") {
  const tiny_transfers tiny;
  clsoa::soa_vector<Arrays<TestType>> v(count);
  for (int i = 0; i < static_cast<int>(count); ++i) {
    v[i].n = i % 26;
    for (int k = 0; k < 26; ++k) v[i].links[k] = {k + i, (1LL << 40) + k};
    v[i].m[1][2] = static_cast<short>(i);
    v[i].pts[1] = {1, 2, 3};
  }
  run(v, R"(
    R_view mine = R_slice(v, i, 1);
    R r = R_load(R_slice(R_as_const(v), i, v.size), 0);
    SOA_AT(mine, links.offset, 0, r.n) += r.links[r.n].to;
    SOA_AT(v, v, i, 19) = r.m[1][2] + SOA_AT(v, m, i, 3 * 1 + 2);
    SOA_AT(v, v, i, 0) = mine.size + R_slice(v, i, v.size).size;
    SOA_AT(v, pts, i, 0) = 2 * SOA_AT(v, pts, i, 1);)");
  for (const int i : {0, 41, 99}) {
    CHECK(v[i].links[i % 26].offset == (1LL << 40) + 2LL * (i % 26) + i);
    CHECK(v[i].links[(i + 1) % 26].offset == (1LL << 40) + (i + 1) % 26);
    CHECK((v[i].v[19] == static_cast<float>(2 * i) && v[i].v[0] == static_cast<float>(101 - i)));
    CHECK((v[i].pts[0] == clsoa::float3{2, 4, 6} && v[i].pts[1] == clsoa::float3{1, 2, 3}));
  }
}

TEST_CASE("records load rightly in an unrolled loop") {
  const std::vector<Light> given = numbered_lights(count);
  const clsoa::soa_vector<Light> lights(given.begin(), given.end());
  clsoa::soa_vector<float> sums(count - 7);
  clsoa::build<Light>(R"(
    kernel void k(SOA_CONST_PARAMS(Light, v), global float* sums) {
      SOA_CONST_VIEW(Light, v);
      float sum = 0;
      for (int k = 0; k < 8; ++k) {
        Light light = Light_load(v, get_global_id(0) + k);
        sum += light.intensity;
      }
      sums[get_global_id(0)] = sum;
    })")
      .kernel("k")(sums.size(), lights, sums);
  float expected = 0;
  for (const Light& each : std::span(given).subspan(20, 8)) expected += each.intensity;
  CHECK(sums[20] == expected);
}

UNDER_EACH_LAYOUT("a three-lane field is an lvalue that leaves its neighbours alone") {
  const tiny_transfers tiny;
  clsoa::soa_vector<Vectors<TestType>> v(
      count, {{1, 2, 3}, {3, 4, 0}, 'x', {4, 5, 6}, {{0, 1, 2, 3, 4, 5, 6, 7}}});
  run(v, R"(
    if (i % 2) return;
    SOA_FIELD(v, pos, i).z = length(SOA_FIELD(v, pos, i));
    SOA_FIELD(v, pos, i) *= 2;
    SOA_FIELD(v, rgb, i) = SOA_FIELD(v, rgb, i).zyx;
    SOA_FIELD(v, cell, i) += (short3)(SOA_FIELD(v, wide, i).s7);)");
  int wrong = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const bool changed = i % 2 == 0;
    wrong += v[i].pos != (changed ? clsoa::float3{6, 8, 10} : clsoa::float3{3, 4, 0});
    wrong += v[i].rgb != (changed ? clsoa::uchar3{3, 2, 1} : clsoa::uchar3{1, 2, 3});
    wrong += v[i].cell != (changed ? clsoa::short3{11, 12, 13} : clsoa::short3{4, 5, 6});
    wrong += v[i].tag != 'x';
  }
  CHECK(wrong == 0);
}

UNDER_EACH_LAYOUT("misaligned members of a packed struct work") {
  const tiny_transfers tiny;
  static_assert(sizeof(Misaligned<TestType>) == 25);
  clsoa::soa_vector<Misaligned<TestType>> v;
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(count); ++i)
    v.push_back({'a', 1.5F, {1, 2, 3}, i << 33});
  run(v, "R r = R_load(v, i); r.tag++; r.mass += r.pos.z; r.id += 1; R_store(v, i, r);");
  const auto r = v.back();
  CHECK((r.tag == 'b' && r.mass == 4.5F && r.pos.y == 2 && r.id == (99LL << 33) + 1));
}

UNDER_EACH_LAYOUT("doubles keep their precision, or are refused by name") {
  clsoa::soa_vector<Doubles<TestType>> v(count, {'a', 1 + 0x1p-40, {1, 2, 3}});
  const auto scale = [&] { run(v, "SOA_FIELD(v, v, i) *= SOA_FIELD(v, x, i);"); };
  if (!has_doubles()) {
    return check_error(scale, {"::x", "cl_khr_fp64"});
  }
  scale();
  CHECK(v.back().v.y == 2 + 0x1p-39);
}

UNDER_EACH_LAYOUT("a write through a const view does not compile") {
  const auto builds = [](const std::string& statement) {
    return [=] {
      (void)clsoa::build<Vectors<TestType>>(
          "kernel void k(SOA_CONST_PARAMS(R, v)) { SOA_CONST_VIEW(R, v);\n" + statement + "}");
    };
  };
  check_error(builds("SOA_FIELD(v, tag, 0) = 1;"), {"<source>:2"});
  check_error(builds("SOA_FIELD(v, pos, 0) = 1;"), {"<source>:2"});
  check_error(builds("SOA_FIELD(v, pos, 0).x = 1;"), {"<source>:2"});
}

TEST_CASE("plain subscripts compile only for plain columns") {
  clsoa::soa_vector<Nested<columns>> nested(count);
  run(nested, "v.vel.y[i] = i;");
  CHECK(nested[7].vel.y == 7);

  clsoa::soa_vector<Vectors<packed>> tight(1);
  clsoa::soa_vector<Vectors<together>> joined(1);
  clsoa::soa_vector<Arrays<columns>> arrays(1);
  check_error([&] { run(tight, "v.pos[i] = 0;"); }, {"pos"});
  check_error([&] { run(joined, "v.tag[i] = 0;"); }, {"tag"});
  check_error([&] { run(arrays, "v.v[i] = 0;"); }, {"<source>:2"});
  check_error([&] { run(arrays, "SOA_FIELD(v, v, i) = 0;"); }, {"<source>:2"});
}
