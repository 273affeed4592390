#include "scene.hpp"

#include <cerrno>
#include <cmath>
#include <fstream>
#include <numbers>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>

namespace {

bool is_finite(const clsoa::float3& v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

}  // namespace

clsoa::soa_vector<Light> generate_galaxy(std::size_t count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit(0, 1);
  std::normal_distribution<float> normal;
  constexpr float tilt = 1.1F;

  clsoa::soa_vector<Light> lights;
  lights.reserve(count);
  while (lights.size() < count) {
    const float radius = 3 + 1500 * std::sqrt(unit(random));
    const float angle = 2 * std::numbers::pi_v<float> * unit(random);
    const float across = radius * std::sin(angle);
    const float height = 120 * normal(random);
    const float warmth = unit(random);
    lights.push_back({{radius * std::cos(angle), across * std::cos(tilt) - height * std::sin(tilt),
                       across * std::sin(tilt) + height * std::cos(tilt)},
                      {0.65F + 0.35F * warmth, 0.8F, 1 - 0.45F * warmth},
                      5 * std::exp(2 * normal(random))});
  }
  return lights;
}

clsoa::soa_vector<Light> read_lights(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& reason) {
    throw std::runtime_error('"' + path.string() + "\": " + reason);
  };
  std::error_code failure;
  const std::size_t bytes = std::filesystem::file_size(path, failure);
  if (failure) refuse(failure.message());
  if (bytes == 0) refuse("the file is empty");
  if (bytes % sizeof(Light) != 0) {
    refuse(std::to_string(bytes) + " bytes are not a whole number of " +
           std::to_string(sizeof(Light)) + "-byte Light records; " +
           std::to_string(bytes % sizeof(Light)) + " are left over");
  }

  clsoa::soa_vector<Light> lights(bytes / sizeof(Light));
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(lights.data()), static_cast<std::streamsize>(bytes))) {
    refuse(std::generic_category().message(errno));
  }
  for (const Light& light : lights.read()) {
    const auto record = [&] { return "record " + std::to_string(&light - lights.read().data()); };
    if (!is_finite(light.pos) || !is_finite(light.color) || !std::isfinite(light.intensity)) {
      refuse(record() + " holds an infinity or a NaN");
    }
    if (light.pos == clsoa::float3{})
      refuse(record() + " lies at the origin, where the observer is");
  }
  return lights;
}
