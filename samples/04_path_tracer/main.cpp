// A small path tracer whose Sphere is defined once, in a header that the kernel includes too.

#include "sphere.h"

#include <clsoa/clsoa.hpp>

#include <cmath>
#include <cstdio>

struct Camera {
  short samples;
  clsoa::float3 eye;
  float focus;
  int side;
};

int main() {
  // Within a glowing black dome, a lone convex ball shows exactly its albedo times the glow.
  const clsoa::soa_vector<Sphere> spheres{{50, {0, 0, 0}, {0, 0, 0}, {2, 1, 4}, false},
                                          {1, {0, 0, 0}, {0.25F, 0.75F, 0.5F}, {0, 0, 0}, false}};
  const Camera camera{16, {0, 0, -5}, 1, 64};
  clsoa::soa_vector<clsoa::float3> image(64 * 64);

  auto program = clsoa::build_file<clsoa::adopt<Sphere>, Camera>(SAMPLE_FOLDER "/trace.cl");
  program.kernel("trace")(cl::NDRange(64, 64), spheres, camera, clsoa::write_only(image));

  const auto shows = [&](const char* what, std::size_t pixel, clsoa::float3 expected) {
    const clsoa::float3 seen = image.read()[pixel];
    std::printf("%s: %g %g %g\n", what, seen.x, seen.y, seen.z);
    return std::hypot(seen.x - expected.x, seen.y - expected.y, seen.z - expected.z) < 0.01F;
  };
  return shows("dome", 0, {2, 1, 4}) && shows("ball", 32 * 64 + 32, {0.5F, 0.75F, 2}) ? 0 : 1;
}
