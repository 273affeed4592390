// Structs as existing programs have them.

#include "support/support.hpp"

#ifdef CLSOA_TEST_GLM
#include <clsoa/glm.hpp>
#endif
#ifdef CLSOA_TEST_EIGEN
#include <clsoa/eigen.hpp>
#endif

#include <utility>

// NOLINTBEGIN(modernize-use-using)
typedef struct {
  float charge;
  int type;
} atom;

typedef struct __attribute__((packed)) {
  char kind;
  float charge;
} tight_atom;
// NOLINTEND(modernize-use-using)

namespace aligned {
struct Lamp {
  cl_float3 pos, color;
  cl_float intensity;
};
}  // namespace aligned

namespace loose {
#pragma pack(push, 4)
struct Lamp {
  cl_float3 pos, color;
  cl_float intensity;
};
#pragma pack(pop)
}  // namespace loose

namespace by_hand {
struct Xyzw {
  float x, y, z, w;
};
struct Lamp {
  float pos[4];
  Xyzw color;
  float intensity;
};
}  // namespace by_hand

struct Undeclared {
  cl_float4 rotation;
  cl_float3 pos;
};

struct Named {
  int id = 5;
};
struct Body : Named {
  Body() = default;
  explicit Body(float m) : mass(m), unlisted(static_cast<char>(m)) {}
  char unlisted_too = 1;
  float mass = 1;
  char unlisted = 0;
};
BOOST_HANA_ADAPT_STRUCT(Body, id, mass);

class Rgb {
 public:
  Rgb() = default;
  Rgb(float r, float g, float b) : channels_{r, g, b} {}
  [[nodiscard]] float blue() const { return channels_[2]; }

 private:
  float channels_[3]{};
};
template <>
struct clsoa::vector_traits<Rgb> : clsoa::vector_of<float, 3> {};

struct Force {
  clsoa::float3 f;
};
template <>
struct clsoa::record_traits<Force> {
  static constexpr auto options = clsoa::options(clsoa::packed());
};

#define TEN(p) float p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9;
struct Seventy {
  TEN(a) TEN(b) TEN(c) TEN(d) TEN(e) TEN(f) TEN(g)
};
struct Widest {
  TEN(a)
  TEN(b)
  TEN(c)
  TEN(d)
  TEN(e) TEN(f) TEN(g) TEN(h) TEN(i) TEN(j) TEN(k) TEN(l) float m0, m1, m2, m3, m4, m5, m6, last;
};
struct Ends {
  float last, a0;
};
struct Mistyped {
  int a0;
};

template <class Lamp>
struct three_lanes {
  static constexpr auto options = clsoa::options(clsoa::vec3(&Lamp::pos, &Lamp::color));
};
template <>
struct clsoa::record_traits<aligned::Lamp> : three_lanes<aligned::Lamp> {};
template <>
struct clsoa::record_traits<loose::Lamp> : three_lanes<loose::Lamp> {};
template <>
struct clsoa::record_traits<by_hand::Lamp> : three_lanes<by_hand::Lamp> {};

TEST_CASE("anonymous C typedefs work, packed or not") {
  clsoa::soa_vector<atom> atoms{{0.5F, 3}};
  clsoa::soa_vector<tight_atom> tight{{'x', 2}};
  clsoa::build<atom, tight_atom>(R"(
    kernel void k(SOA_CONST_PARAMS(atom, a), SOA_PARAMS(tight_atom, t)) {
      SOA_CONST_VIEW(atom, a);
      SOA_VIEW(tight_atom, t);
      t.charge[0] += a.charge[0] * a.type[0];
    })")
      .kernel("k")(1, atoms, tight);
  CHECK((tight[0].kind == 'x' && tight[0].charge == 3.5F));
}

TEMPLATE_TEST_CASE("one kernel serves every spelling of three lanes", "", aligned::Lamp,
                   loose::Lamp, by_hand::Lamp) {
  static_assert(sizeof(aligned::Lamp) == 48 && sizeof(loose::Lamp) == 36 &&
                alignof(loose::Lamp) == 4);
  static const auto measure = clsoa::build<aligned::Lamp>(R"(
    kernel void measure(SOA_PARAMS(Lamp, v)) {
      SOA_VIEW(Lamp, v);
      size_t i = get_global_id(0);
      v.intensity[i] += length(v.pos[i]) + v.color[i].z;
    })")
                                  .kernel("measure");
  const tiny_transfers tiny;
  const std::array<float, 12> floats{3, 4, 0, 99, 0, 0, 10, 99, 100};
  TestType lamp;
  std::memcpy(&lamp, floats.data(), sizeof(lamp));

  clsoa::struct_of_arrays<TestType> lamps(200);
  lamps.fill(lamp);
  lamps.upload(std::vector<TestType>(99, lamp), 1);
  measure(200, lamps);
  const auto results = records_of(lamps);
  CHECK(std::all_of(results.begin(), results.end(),
                    [](TestType each) { return std::abs(each.intensity - 115) < 1e-4; }));
}

TEST_CASE("when cl_float3 is taken for float4, the error shows the line to add") {
  check_error(
      [] {
        (void)clsoa::build<Undeclared>(R"(kernel void k(SOA_PARAMS(Undeclared, v)) {
          SOA_VIEW(Undeclared, v);
          float3 p = v.pos[0];
        })");
      },
      {"template <> struct clsoa::record_traits<Undeclared> { static constexpr auto options = "
       "clsoa::options(clsoa::vec3(&Undeclared::pos)); };"});
}

TEST_CASE("tightly packed pixels and forces go in and out as they are") {
  const tiny_transfers tiny;
  std::vector<clsoa::uchar3> pixels(1001, {1, 2, 3});
  std::vector<Force> forces(1001, {{1, 2, 3}});
  clsoa::struct_of_arrays<clsoa::uchar3> image(pixels.size());
  clsoa::struct_of_arrays<Force> field(forces.size());
  clsoa::soa_vector<Rgb> colours(pixels.size(), Rgb(0, 0, 7));
  image.upload(pixels);
  field.upload(forces);
  clsoa::build<>(R"(
    kernel void k(global uchar3* image, global float* forces, global float3* colours) {
      size_t i = get_global_id(0);
      image[i] = image[i].zyx;
      vstore3(-vload3(i, forces), i, forces);
      colours[i] *= 2;
    })")
      .kernel("k")(pixels.size(), image, field.field(&Force::f), colours);
  CHECK(holds(image, std::vector<clsoa::uchar3>(1001, {3, 2, 1})));
  CHECK(records_of(field).back().f == clsoa::float3{-1, -2, -3});
  CHECK(colours.back().blue() == 14);
}

TEST_CASE("an adapted struct keeps its defaults, its base's members and those left unlisted") {
  const tiny_transfers tiny;
  clsoa::soa_vector<Body> bodies(200);
  bodies.back() = Body(42);
  clsoa::build<Body>(R"(
    kernel void k(SOA_PARAMS(Body, v)) {
      SOA_VIEW(Body, v);
      v.mass[get_global_id(0)] += v.id[get_global_id(0)];
    })")
      .kernel("k")(200, bodies);
  const clsoa::soa_vector<Body> copy = bodies;
  CHECK(copy.front().mass == 6);
  CHECK((copy.back().mass == 47 && copy.back().unlisted == 42 && copy.back().unlisted_too == 1));
}

TEST_CASE("70 fields bind once, and twice only where the device has room") {
  const auto program = clsoa::build<Seventy>(R"(
    kernel void one(SOA_PARAMS(Seventy, v)) { SOA_VIEW(Seventy, v); v.g9[0] = v.a0[0] + 1; }
    kernel void two(SOA_PARAMS(Seventy, a), SOA_PARAMS(Seventy, b)) {})");
  clsoa::soa_vector<Seventy> records(1);
  records[0].a0 = 2;
  program.kernel("one")(1, records);
  CHECK(records[0].g9 == 3);
  if (clsoa::default_queue().device().getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>() == 1024) {
    check_error([&] { (void)program.kernel("two"); },
                {"\"two\"", "1136 bytes", "1024 bytes", "subset()"});
  }
}

TEST_CASE("128 members transfer whole, and bind by a subset") {
  const tiny_transfers tiny;
  clsoa::soa_vector<Widest> records(20);
  records[19].a0 = 4;
  records[19].j7 = 5;
  const auto k = clsoa::build<Ends>(R"(
    kernel void k(SOA_PARAMS(Ends, v)) {
      SOA_VIEW(Ends, v);
      Ends e = Ends_load(v, get_global_id(0));
      e.last = 2 * e.a0;
      Ends_store(v, get_global_id(0), e);
    })")
                     .kernel("k");
  k(20, records.subset<Ends>());
  CHECK(records.transfers().bytes_uploaded == 20 * sizeof(Ends));

  clsoa::struct_of_arrays<Widest> columns(20);
  columns.upload(records.read());
  const Widest last = records_of(columns).back();
  CHECK((last.a0 == 4 && last.j7 == 5 && last.last == 8));
  check_error([&] { (void)records.subset<Mistyped>(); }, {"\"a0\" is float, not int"});
  check_error([&] { (void)records.subset<atom>(); }, {"no field \"charge\""});
}

#ifdef CLSOA_TEST_GLM
struct Mixed {
  glm::vec3 a;
  cl_float3 b;
  float c;
  glm::quat q;
  glm::mat3 m;
};
template <>
struct clsoa::record_traits<Mixed> {
  static constexpr auto options = clsoa::options(clsoa::vec3(&Mixed::b));
};

TEST_CASE("glm's vectors, quaternions and matrices are OpenCL vectors") {
  clsoa::soa_vector<Mixed> v{{{0, 0, 2}, {{3, 4, 0, 99}}, 0, glm::quat(7, 0, 0, 0), glm::mat3(1)}};
  clsoa::build<Mixed>(R"(
    kernel void k(SOA_PARAMS(Mixed, v)) {
      SOA_VIEW(Mixed, v);
      v.c[0] = round(length(v.b[0]));
      SOA_AT(v, m, 0, 1) += v.a[0] * v.q[0].w;
    })")
      .kernel("k")(1, v);
  CHECK(v[0].c == 5);
  CHECK((v[0].m[1] == glm::vec3(0, 1, 14)));
}
#endif

#ifdef CLSOA_TEST_EIGEN
struct Pose {
  Eigen::Vector3f at;
  Eigen::Quaternionf turn;
  Eigen::Matrix<float, 2, 3> columns;
  Eigen::Matrix<float, 2, 3, Eigen::RowMajor> rows;
  Eigen::Matrix<int, 6, 1> six;
};

TEST_CASE("Eigen's fixed sizes are OpenCL vectors, or arrays of them") {
  Pose pose{{1, 2, 3}, {7, 0, 0, 0}, {}, {}, {}};
  pose.columns << 1, 2, 3, 4, 5, 6;
  pose.rows = pose.columns;
  pose.six << 0, 1, 2, 3, 4, 5;
  clsoa::soa_vector<Pose> v(2, pose);
  clsoa::build<Pose>(R"(
    kernel void k(SOA_PARAMS(Pose, v)) {
      SOA_VIEW(Pose, v);
      Pose p = Pose_load(v, 1);
      p.at += p.rows[1] * p.turn.w;
      p.six[5] += p.columns[2].y;
      Pose_store(v, 1, p);
    })")
      .kernel("k")(1, v);
  CHECK((v[1].at.x() == 29 && v[1].at.z() == 45 && v[1].six[5] == 11));
}
#endif
