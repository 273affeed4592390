// Renders lights as the sky seen from the origin, and checks the total light against the host.

#include "scene.hpp"
#include "sky_source.hpp"
#include "timing.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <exception>
#include <fstream>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace {

constexpr const char* usage =
    "usage: demo [FILE.lights] [--output IMAGE.ppm]\n"
    "FILE.lights holds raw records of seven floats: position, colour and intensity.\n"
    "Without it, a scene is generated. The image defaults to lights.ppm.";

struct settings {
  std::optional<std::string> input;
  std::string output = "lights.ppm";
};

settings parse(const std::vector<std::string>& arguments) {
  settings result;
  for (auto each = arguments.begin(); each != arguments.end(); ++each) {
    if (*each == "--output" && each + 1 != arguments.end()) {
      result.output = *++each;
    } else if (!each->starts_with('-') && !result.input) {
      result.input = *each;
    } else {
      throw std::runtime_error("unexpected \"" + *each + "\"\n" + usage);
    }
  }
  if (!result.output.ends_with(".ppm")) {
    throw std::runtime_error("the image is a PPM file, so \"" + result.output +
                             "\" should end in .ppm");
  }
  std::error_code absent;
  if (result.input && std::filesystem::equivalent(*result.input, result.output, absent)) {
    throw std::runtime_error("the image would overwrite \"" + *result.input + '"');
  }
  return result;
}

void render(const clsoa::program& sky, const clsoa::soa_vector<Light>& lights,
            const std::string& path) {
  constexpr std::size_t width = 2048;
  constexpr std::size_t height = 1024;
  clsoa::soa_vector<cl_uint> sums(3 * width * height);
  clsoa::soa_vector<clsoa::uchar3> pixels(width * height);
  sky.kernel("splat")(lights.size(), lights, sums, width, height);
  sky.kernel("develop")(pixels.size(), sums, clsoa::write_only(pixels));

  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  file.write(reinterpret_cast<const char*>(pixels.read().data()), 3 * width * height).flush();
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot write \"" + path + '"');
  std::printf("Image: %s\n", path.c_str());
}

void print_brightest(std::span<const float> flux) {
  std::printf("Lights with flux above 0.005: %td\nBrightest:",
              std::count_if(flux.begin(), flux.end(), [](float each) { return each > 0.005; }));
  std::vector<std::size_t> order(flux.size());
  std::iota(order.begin(), order.end(), 0);
  const auto shown = order.begin() + std::min<std::ptrdiff_t>(3, std::ssize(order));
  std::partial_sort(order.begin(), shown, order.end(),
                    [&](std::size_t a, std::size_t b) { return flux[a] > flux[b]; });
  for (auto each = order.begin(); each != shown; ++each)
    std::printf("  #%zu %.6g", *each, flux[*each]);
  std::printf("\n");
}

bool totals_agree(const clsoa::program& sky, const clsoa::soa_vector<Light>& lights) {
  clsoa::soa_vector<clsoa::float3> received(lights.size());
  clsoa::soa_vector<float> flux(lights.size());
  sky.kernel("receive")(lights.size(), lights, received, flux);

  std::array<double, 3> device{};
  std::array<double, 3> host{};
  double magnitude = 0;
  for (std::size_t i = 0; i < lights.size(); ++i) {
    const auto& [pos, color, intensity] = lights[i];
    const double exact =
        intensity / std::pow(std::hypot(double{pos.x}, double{pos.y}, double{pos.z}), 2);
    const clsoa::float3 given = received.read()[i];
    device = {device[0] + given.x, device[1] + given.y, device[2] + given.z};
    host = {host[0] + color.x * exact, host[1] + color.y * exact, host[2] + color.z * exact};
    magnitude += std::abs(exact) * std::hypot(color.x, color.y, color.z);
  }
  std::printf("Total light, device: %.6f %.6f %.6f\n", device[0], device[1], device[2]);
  std::printf("Total light, host:   %.6f %.6f %.6f\n", host[0], host[1], host[2]);
  print_brightest(flux.read());
  return std::hypot(device[0] - host[0], device[1] - host[1], device[2] - host[2]) <=
         1e-6 * magnitude;
}

void run(const settings& chosen) {
  clsoa::soa_vector<Light> lights =
      chosen.input ? read_lights(*chosen.input) : generate_galaxy(1 << 20);
  std::printf("Device: %s\nLights: %zu\n\n", clsoa::default_queue().device_name().c_str(),
              lights.size());

  const clsoa::program sky = clsoa::build(sky_source);
  if (!totals_agree(sky, lights))
    throw std::runtime_error("the device's total differs from the host's");
  render(sky, lights, chosen.output);
  print_times(lights, sky.kernel("dim"));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (std::find(arguments.begin(), arguments.end(), "--help") != arguments.end()) {
      std::puts(usage);
    } else {
      run(parse(arguments));
    }
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "demo: %s\n", failure.what());
    return 1;
  }
}
