#pragma once

#include <clsoa/clsoa.hpp>

#include <cstddef>
#include <filesystem>

struct Light {
  clsoa::float3 pos, color;
  float intensity;
};

/// Stars in a tilted disc around the origin, the same on every run.
clsoa::soa_vector<Light> generate_galaxy(std::size_t count);

/// Reads raw Light records. Throws std::runtime_error, naming the file, if it holds anything else.
clsoa::soa_vector<Light> read_lights(const std::filesystem::path& path);
