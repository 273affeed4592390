// The sky as seen from the origin, in a plate carree map with north at the top and east to the
// left.

// Pixels add up light in fixed point, since OpenCL 1.2 has atomics for integers only.
#define UNITS_PER_FLUX 0x1p21f
#define WHITE_FLUX 0.012f

typedef struct {
  float3 pos, color;
  float intensity;
} Light;

float flux_of(Light light) { return light.intensity / dot(light.pos, light.pos); }

kernel void dim(global Light* lights, ulong count, float factor) {
  size_t i = get_global_id(0);
  if (i < count) lights[i].intensity *= factor;
}

// What each light gives the observer.
kernel void receive(global const Light* lights, global float3* received, global float* flux) {
  size_t i = get_global_id(0);
  Light light = lights[i];
  flux[i] = flux_of(light);
  received[i] = light.color * flux[i];
}

kernel void splat(global const Light* lights, global uint* sums, int width, int height) {
  Light light = lights[get_global_id(0)];
  float3 towards = normalize(light.pos);
  float2 centre = (float2)(width * (0.5f - atan2pi(towards.y, towards.x) / 2),
                           height * acospi(clamp(towards.z, -1.f, 1.f)));

  // A bright star is drawn wider, as on film.
  float flux = clamp(flux_of(light), 0.f, 16.f);
  float spread = 0.55f + 0.9f * sqrt(sqrt(flux));
  int reach = ceil(3 * spread);
  for (int y = centre.y - reach; y <= centre.y + reach; ++y) {
    for (int x = floor(centre.x - reach); x <= centre.x + reach; ++x) {
      float2 offset = ((float2)(x + 0.5f, y + 0.5f) - centre) / spread;
      float share = exp(-dot(offset, offset)) / (M_PI_F * spread * spread);
      uint3 units =
          convert_uint3_sat_rte(light.color * min(flux * share, 4 * WHITE_FLUX) * UNITS_PER_FLUX);
      if (y < 0 || y >= height || all(units == 0)) continue;
      global uint* pixel = sums + 3 * (y * width + (x + width) % width);
      atomic_add(pixel, units.x);
      atomic_add(pixel + 1, units.y);
      atomic_add(pixel + 2, units.z);
    }
  }
}

kernel void develop(global const uint* sums, global uchar3* image) {
  size_t i = get_global_id(0);
  float3 exposure = convert_float3(vload3(i, sums)) / (UNITS_PER_FLUX * WHITE_FLUX);
  float3 night = (float3)(2, 3, 10);
  image[i] = convert_uchar3_sat(night + 255 * sqrt(1 - exp(-4 * exposure)));
}
