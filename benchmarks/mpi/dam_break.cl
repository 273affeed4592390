// The dam break of samples/07_dam_break on an array of structs, packed by hand into 64 bytes.

#include "../../samples/07_dam_break/physics.cl"

typedef struct {
  float4 pos_density, vel_id, rates, last_rates;
} Packed;

Rates unpack(float4 rates) { return (Rates){rates.xyz, rates.w}; }

kernel void advance(global Packed* restrict particles, uint count, global uint* restrict cells,
                    global uint* restrict order, SOA_BLOCK_PARAMS(Params, p), float dt,
                    float last_dt) {
  SOA_BLOCK(Params, p);
  const uint i = get_global_id(0);
  if (i >= count) return;

  const Packed self = particles[i];
  float3 pos = self.pos_density.xyz;
  float3 vel = self.vel_id.xyz;
  float density = self.pos_density.w;
  integrate(&pos, &vel, &density, unpack(self.rates), unpack(self.last_rates), &p, dt, last_dt);
  particles[i] =
      (Packed){(float4)(pos, density), (float4)(vel, self.vel_id.w), self.rates, self.rates};
  cells[i] = cell_index(&p, cell_at(&p, pos));
  order[i] = i;
}

// Four work-items to a struct, so that the accesses coalesce.
kernel void reorder(global const float4* restrict from, global const uint* restrict order,
                    uint count, global float4* restrict to) {
  const uint k = get_global_id(0);
  if (k < 4 * count) to[k] = from[4 * order[k / 4] + k % 4];
}

kernel void find_starts(global const uint* restrict cells, uint count, uint cell_count,
                        global uint* restrict starts, global float* restrict longest_step) {
  const uint cell = get_global_id(0);
  if (cell > cell_count) return;
  if (cell == 0) *longest_step = INFINITY;
  uint low = 0;
  while (low < count) {
    const uint middle = (low + count) / 2;
    if (cells[middle] < cell) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  starts[cell] = low;
}

void add_neighbours(Rates* sum, const Params* p, float3 pos, float3 vel, float density,
                    global const Packed* others, global const uint* starts) {
  const int3 low = cell_at(p, pos - p->reach);
  const int3 high = cell_at(p, pos + p->reach);
  for (int x = low.x; x <= high.x; ++x) {
    for (int y = low.y; y <= high.y; ++y) {
      const uint end = starts[cell_index(p, (int3)(x, y, high.z)) + 1];
      for (uint j = starts[cell_index(p, (int3)(x, y, low.z))]; j < end; ++j) {
        const float4 other = others[j].pos_density;
        const float3 apart = pos - other.xyz;
        if (dot(apart, apart) >= p->reach * p->reach) continue;
        add_pair(sum, p, apart, vel - others[j].vel_id.xyz, density, other.w);
      }
    }
  }
}

// It finds the next step's length too, which saves a reduction.
kernel void interact(global Packed* restrict particles, uint count,
                     global const uint* restrict starts, SOA_BLOCK_PARAMS(Params, p),
                     volatile global uint* restrict longest_step) {
  SOA_BLOCK(Params, p);
  const uint i = get_global_id(0);
  if (i >= count) return;

  const float4 self = particles[i].pos_density;
  const float3 vel = particles[i].vel_id.xyz;
  Rates total = {(float3)(0, -p.gravity, 0), 0};
  for (int axes = 0; axes < 8; ++axes) {
    Image image;
    if (!find_image(&image, &p, self.xyz, axes)) continue;
    Rates felt = {(float3)0, 0};
    add_neighbours(&felt, &p, image.pos, image.flip * vel, self.w, particles, starts);
    total.accel += image.flip * felt.accel;
    total.compression += felt.compression;
  }
  particles[i].rates = (float4)(total.accel, total.compression);

  // Positive floats are in the order of their bits.
  const uint dt = as_uint(0.15f * fmin(p.reach / (p.sound_speed + length(vel)),
                                       sqrt(2 * p.reach / length(total.accel))));
  if (dt < *longest_step) atomic_min(longest_step, dt);
}
