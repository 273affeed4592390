#include "physics.cl"

kernel void advance(SOA_PARAMS(Particle, particles), SOA_BLOCK_PARAMS(Params, p), float dt,
                    float last_dt) {
  SOA_VIEW(Particle, particles);
  SOA_BLOCK(Params, p);
  const size_t i = get_global_id(0);
  if (i >= particles.size) return;

  Particle self = Particle_load(particles, i);
  integrate(&self.pos, &self.vel, &self.density, self.rates, self.last_rates, &p, dt, last_dt);
  self.last_rates = self.rates;
  self.cell = cell_index(&p, cell_at(&p, self.pos));
  Particle_store(particles, i, self);
}

// `others` are binned: those of cell c lie from starts[c] up to starts[c + 1].
void add_neighbours(Rates* sum, const Params* p, float3 pos, float3 vel, float density,
                    Particle_const_view others, global const uint* starts) {
  const int3 low = cell_at(p, pos - p->reach);
  const int3 high = cell_at(p, pos + p->reach);
  for (int x = low.x; x <= high.x; ++x) {
    for (int y = low.y; y <= high.y; ++y) {
      const uint end = starts[cell_index(p, (int3)(x, y, high.z)) + 1];
      for (uint j = starts[cell_index(p, (int3)(x, y, low.z))]; j < end; ++j) {
        const float3 apart = pos - SOA_FIELD(others, pos, j);
        if (dot(apart, apart) >= p->reach * p->reach) continue;
        add_pair(sum, p, apart, vel - SOA_FIELD(others, vel, j), density,
                 SOA_FIELD(others, density, j));
      }
    }
  }
}

kernel void interact(SOA_PARAMS(Particle, particles), global const uint* starts,
                     SOA_CONST_PARAMS(Particle, ghosts), global const uint* ghost_starts,
                     SOA_BLOCK_PARAMS(Params, p)) {
  SOA_VIEW(Particle, particles);
  SOA_CONST_VIEW(Particle, ghosts);
  SOA_BLOCK(Params, p);
  const size_t i = get_global_id(0);
  if (i >= particles.size) return;

  const Particle self = Particle_load(particles, i);
  Rates total = {(float3)(0, -p.gravity, 0), 0};
  for (int axes = 0; axes < 8; ++axes) {
    Image image;
    if (!find_image(&image, &p, self.pos, axes)) continue;
    const float3 vel = image.flip * self.vel;
    Rates felt = {(float3)0, 0};
    add_neighbours(&felt, &p, image.pos, vel, self.density, Particle_as_const(particles), starts);
    if (ghosts.size > 0)
      add_neighbours(&felt, &p, image.pos, vel, self.density, ghosts, ghost_starts);
    total.accel += image.flip * felt.accel;
    total.compression += felt.compression;
  }
  SOA_FIELD(particles, rates.accel, i) = total.accel;
  SOA_FIELD(particles, rates.compression, i) = total.compression;
}
