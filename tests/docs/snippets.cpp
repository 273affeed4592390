// The manual's snippets that no sample holds. tests/docs checks that they match the pages.

#include "support/support.hpp"

#include <algorithm>
#include <cstdint>

namespace {

struct Particle {
  clsoa::float3 pos, vel;
  bool alive;
};

struct Vec {
  float x, y;
};

struct Ray {
  Vec origin;
  int depth;
};

struct Vec3 {
  float x, y, z;
};

}  // namespace

template <>
struct clsoa::vector_traits<Vec3> : clsoa::vector_of<float, 3> {};

TEST_CASE("the manual's vector type is a float3 in a kernel") {
  clsoa::soa_vector<Vec3> points{{3, 0, 4}};
  clsoa::for_each(points, "r.y = length(r);");
  CHECK(points[0].y == 5);
}

TEST_CASE("the manual's first algorithms") {
  clsoa::soa_vector<Light> lights{{{}, {}, 2}, {{}, {}, 0}, {{}, {}, 3}};
  clsoa::erase_if(lights, "r.intensity < least", clsoa::arg("least", 0.01f));
  clsoa::sort(lights, &Light::intensity, clsoa::descending);
  float total = clsoa::reduce(lights, &Light::intensity, clsoa::sum);
  CHECK(total == 5);
  CHECK(holds(lights, std::vector<Light>{{{}, {}, 3}, {{}, {}, 2}}));
}

TEST_CASE("the manual's particles fall and are binned") {
  clsoa::soa_vector<Particle> particles{{{1, 2.5, 0}, {}, true}, {{3, 0, 0}, {}, false}};
  // clang-format off
  clsoa::for_each(particles, R"(
    if (!r.alive) return;
    r.vel += gravity * dt;
    r.pos += r.vel * dt;)",
    clsoa::arg("dt", 0.01f), clsoa::arg("gravity", clsoa::float3{0, -9.8f, 0}));
  // clang-format on
  CHECK((particles[0].pos.y < 2.5 && particles[1].vel.y == 0));

  clsoa::soa_vector<std::uint32_t> starts;
  clsoa::bin(particles, starts, 64 * 64, clsoa::computed<int>("(int)r.pos.y * 64 + (int)r.pos.x"));
  CHECK((starts[3] == 0 && starts[129] == 1 && starts[130] == 2 && particles[1].alive));
}

TEST_CASE("the manual's sorts") {
  clsoa::soa_vector<Ray> rays{{{5, 0}, 1}, {{4, 0}, 1}, {{6, 0}, 2}};
  clsoa::soa_vector<Light> stars{{{1, 0, 0}, {}, 2}, {{4, 0, 0}, {}, 16}};
  clsoa::soa_vector<int> keys{1, 3, 2};
  clsoa::soa_vector<float> more_keys{2, 1, 3};
  const cl::Buffer buffer = more_keys.buffer();
  cl_mem my_cl_mem = buffer();

  clsoa::sort(rays, &Ray::depth, clsoa::descending, &Ray::origin, &Vec::x);  // 6, 4, 5
  clsoa::sort(stars, clsoa::computed<float>("r.intensity / dot(r.pos, r.pos)"));
  clsoa::sort_by_key(keys, rays, clsoa::descending);  // 4, 5, 6
  clsoa::sort_by_key<float>(my_cl_mem, rays);
  CHECK(std::ranges::equal(rays, std::array{5, 4, 6}, {},
                           [](const Ray& each) { return static_cast<int>(each.origin.x); }));
  CHECK(stars[0].intensity == 16);
}

TEST_CASE("the manual's reductions") {
  struct Hit {
    int cell;
    float energy;
    unsigned mask;
  };
  const clsoa::soa_vector<Hit> hits{{1, 2, 1}, {1, 3, 4}, {2, 4, 1}};
  clsoa::soa_vector<int> cells;
  clsoa::soa_vector<float> sums;
  auto seen = clsoa::reduce(hits, &Hit::mask, clsoa::combine("a | b", 0u));
  auto runs = clsoa::reduce_by_key(hits, &Hit::cell, &Hit::energy, cells, sums);
  CHECK((seen == 5 && runs == 2 && sums[0] == 5 && cells[1] == 2));
}
