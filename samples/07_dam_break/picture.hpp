#pragma once

#include "simulation.hpp"

#include <filesystem>
#include <span>

/// Writes a PPM image of the tank from the side. Slow water is blue, and fast water white.
void write_picture(const std::filesystem::path& path, std::span<const Particle> particles,
                   const Params& params);
