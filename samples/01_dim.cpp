// A plain struct goes through an ordinary kernel as one buffer for each field, and comes back
// whole.

#include <clsoa/clsoa.hpp>

#include <cstdio>

struct Light {
  clsoa::float3 pos, color;
  float intensity;
};

int main() {
  clsoa::soa_vector<Light> lights;  // was std::vector<Light>
  lights.push_back({{0, 1, 0}, {1, 1, 1}, 40.f});
  lights[0].pos.y += 2;

  auto program = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } Light;
    kernel void dim(global Light* lights, float factor) {
      lights[get_global_id(0)].intensity *= factor;
    })");
  auto dim = program.kernel("dim");
  dim(lights.size(), lights, 0.5f);  // uploads the one column that dim uses

  for (const Light& light : lights.read()) std::printf("%g\n", light.intensity);  // reads back

  return lights[0].intensity == 20 && lights[0].pos.y == 3 ? 0 : 1;
}
