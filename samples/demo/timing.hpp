#pragma once

#include "scene.hpp"

/// Times an upload, `dim` and a readback beside the same with an array of structs, and prints them.
void print_times(clsoa::soa_vector<Light>& lights, const clsoa::kernel& dim);
