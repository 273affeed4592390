// Weakly compressible smoothed-particle hydrodynamics. Nothing here knows how particles are stored.

#define VISCOSITY 0.05f
#define DIFFUSION 0.1f

int3 cell_at(const Params* p, float3 pos) {
  return clamp(convert_int3_sat(pos / p->cell_size), (int3)0, p->cells - 1);
}

// The cells along z are consecutive, so their particles are too.
uint cell_index(const Params* p, int3 cell) {
  return (cell.x * p->cells.y + cell.y) * p->cells.z + cell.z;
}

// Never negative, or drops would cling to the walls.
float pressure(const Params* p, float density) {
  return p->sound_speed * p->sound_speed * fmax(density - p->rest_density, 0);
}

// What a neighbour within reach does to a particle. `apart` and `relative_vel` are the particle's
// position and velocity less the neighbour's.
void add_pair(Rates* sum, const Params* p, float3 apart, float3 relative_vel, float density,
              float other_density) {
  const float h = p->reach / 2;
  const float squared = dot(apart, apart);
  // The gradient of Wendland's kernel, times the mass, is -weight * apart.
  const float fall = 1 - native_sqrt(squared) * (1 / p->reach);
  const float weight = 105 / (16 * M_PI_F) * p->mass / (h * h * h * h * h) * fall * fall * fall;

  const float closing = -dot(apart, relative_vel);
  const float drag = VISCOSITY * h * p->sound_speed * p->rest_density *
                     native_divide(fmax(closing, 0), squared + 0.01f * h * h);
  const float push = pressure(p, density) + pressure(p, other_density) + drag;
  sum->accel += weight * native_divide(push, density * other_density) * apart;

  const float smoothing = 2 * DIFFUSION * h * p->sound_speed / p->rest_density;
  sum->compression += weight * (closing + smoothing * (other_density - density));
}

// A wall is a mirror: it does to a particle what the real neighbours do to the particle's image.
typedef struct {
  float3 pos;
  float3 flip;  // -1 along the mirrored axes, else 1
} Image;

// The bits of `axes` choose the mirrors, and 0 is the particle itself. False if one is out of
// reach.
bool find_image(Image* image, const Params* p, float3 pos, int axes) {
  const int3 mirrored = ((int3)axes & (int3)(1, 2, 4)) != 0;
  const float3 wall = select((float3)0, p->tank, 2 * pos > p->tank);
  image->pos = select(pos, 2 * wall - pos, mirrored);
  image->flip = select((float3)1, (float3)-1, mirrored);
  return !any(mirrored & (fabs(pos - wall) >= p->reach));
}

// One step of the second-order Adams-Bashforth method.
void integrate(float3* pos, float3* vel, float* density, Rates now, Rates last, const Params* p,
               float dt, float last_dt) {
  const float ahead = last_dt > 0 ? dt / (2 * last_dt) : 0;
  const float3 kick = dt * (now.accel + ahead * (now.accel - last.accel));
  const float3 unhindered = *pos + dt * (*vel + kick / 2);
  *density += dt * (now.compression + ahead * (now.compression - last.compression));

  // A lone drop has no pressure to stop it at a wall, so it bounces.
  const float3 inside = clamp(unhindered, (float3)0, p->tank);
  *pos = 2 * inside - unhindered;
  *vel = (*vel + kick) * select((float3)1, (float3)-0.5f, inside != unhindered);
}
