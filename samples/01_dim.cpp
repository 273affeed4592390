// A plain struct goes through a kernel as one buffer for each field, and comes back whole.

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

  auto program = clsoa::build<Light>(R"(
    kernel void dim(SOA_PARAMS(Light, lights), float factor) {
      SOA_VIEW(Light, lights);
      size_t i = get_global_id(0);
      if (i < lights.size) lights.intensity[i] *= factor;
    })");
  auto dim = program.kernel("dim");
  dim(clsoa::at_least(lights.size()), lights, 0.5f);  // uploads what changed

  for (const Light& light : lights.read()) std::printf("%g\n", light.intensity);  // reads back

  return lights[0].intensity == 20 && lights[0].pos.y == 3 ? 0 : 1;
}
