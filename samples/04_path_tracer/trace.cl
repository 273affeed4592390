#include "sphere.h"

SOA_ADOPT(Sphere);

float random_unit(uint* state) {
  *state = *state * 747796405u + 2891336453u;
  return ((*state ^ *state >> 15) * 277803737u >> 8) * 0x1p-24f;
}

float distance_to(const Sphere* sphere, float3 from, float3 towards) {
  float3 offset = sphere->centre - from;
  float along = dot(offset, towards);
  float depth = sqrt(along * along - dot(offset, offset) + sphere->radius * sphere->radius);
  return along - depth > 1e-3f ? along - depth : along + depth > 1e-3f ? along + depth : INFINITY;
}

float3 diffuse_bounce(float3 normal, uint* state) {
  float z = 2 * random_unit(state) - 1, turn = 2 * random_unit(state);
  return normalize(normal +
                   0.999f * (float3)(sqrt(1 - z * z) * (float2)(cospi(turn), sinpi(turn)), z));
}

float3 follow_path(Sphere_const_view spheres, float3 from, float3 towards, uint* state) {
  float3 light = 0, carried = 1;
  for (int bounce = 0; bounce < 12; ++bounce) {
    float nearest = INFINITY;
    uint hit = 0;
    for (uint k = 0; k < spheres.size; ++k) {
      Sphere sphere = Sphere_load(spheres, k);  // Only the fields that are used get loaded.
      float found = distance_to(&sphere, from, towards);
      if (found < nearest) nearest = found, hit = k;
    }
    if (isinf(nearest)) break;

    Sphere sphere = Sphere_load(spheres, hit);
    from += nearest * towards;
    float3 normal = normalize(from - sphere.centre);
    if (dot(normal, towards) > 0) normal = -normal;
    light += carried * sphere.emission;
    carried *= sphere.albedo;
    towards =
        sphere.mirror ? towards - 2 * dot(normal, towards) * normal : diffuse_bounce(normal, state);
  }
  return light;
}

kernel void trace(SOA_CONST_PARAMS(Sphere, spheres), SOA_BLOCK_PARAMS(Camera, camera),
                  global float3* image) {
  SOA_CONST_VIEW(Sphere, spheres);
  SOA_BLOCK(Camera, camera);
  uint pixel = get_global_id(1) * camera.side + get_global_id(0), state = pixel;
  float2 film = (float2)(get_global_id(0), get_global_id(1)) / camera.side - 0.5f;
  float3 sum = 0;
  for (int k = 0; k < camera.samples; ++k) {
    sum += follow_path(spheres, camera.eye, normalize((float3)(film, camera.focus)), &state);
  }
  image[pixel] = sum / camera.samples;
}
