#include "picture.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>
#include <vector>

void write_picture(const std::filesystem::path& path, std::span<const Particle> particles,
                   const Params& params) {
  constexpr int width = 960;
  const float scale = width / params.tank.x;
  const auto height = static_cast<int>(std::lround(params.tank.y * scale));
  const auto radius = static_cast<int>(std::ceil(params.spacing * scale / 2));
  const float fastest = 2 * std::sqrt(params.gravity * params.water.y);  // a dam break's front

  std::vector<clsoa::uchar3> pixels(width * height, {16, 18, 28});
  for (const Particle& each : particles) {
    const float speed = std::min(std::hypot(each.vel.x, each.vel.y, each.vel.z) / fastest, 1.F);
    const auto shade = [&](float slow) {
      return static_cast<std::uint8_t>(std::lerp(slow, 255.F, speed));
    };
    const auto column = static_cast<int>(each.pos.x * scale);
    const int row = height - 1 - static_cast<int>(each.pos.y * scale);
    for (int y = std::max(row - radius, 0); y <= std::min(row + radius, height - 1); ++y) {
      for (int x = std::max(column - radius, 0); x <= std::min(column + radius, width - 1); ++x) {
        if ((x - column) * (x - column) + (y - row) * (y - row) > radius * radius) continue;
        pixels[y * width + x] = {shade(10), shade(90), shade(200)};
      }
    }
  }

  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  file.write(reinterpret_cast<const char*>(pixels.data()), 3 * std::ssize(pixels)).flush();
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}
