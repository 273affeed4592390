// Particle-mesh charge spreading, driven by one nested parameter block.

#include <clsoa/clsoa.hpp>

#include <cmath>
#include <cstdio>

struct Atom {
  clsoa::float3 pos;
  float charge;
};

struct Mesh {
  char order;  // 1: the nearest point takes it all; 2: the eight around share it
  int dims[3];
  clsoa::buffer<int> charge[2];  // one for each state; a state that is not in use is null
  float reciprocal_box[3][3];
};

struct Params {
  float units_per_charge;  // atomics need fixed point
  const clsoa::soa_vector<Atom>* atoms;
  Mesh mesh;
};

constexpr const char* source = R"(
  float mesh_coordinate(const Mesh_block* mesh, float3 pos, int axis) {
    float fraction = dot(pos, vload3(0, mesh->reciprocal_box[axis]));
    return (fraction - floor(fraction)) * mesh->dims[axis];
  }

  kernel void spread(SOA_BLOCK_PARAMS(Params, p)) {
    SOA_BLOCK(Params, p);
    size_t i = get_global_id(0);
    if (i >= p.atoms.size) return;
    for (int corner = 0; corner < (p.mesh.order == 1 ? 1 : 8); ++corner) {
      float units = p.atoms.charge[i] * p.units_per_charge;
      int cell = 0;
      for (int axis = 0; axis < 3; ++axis) {
        float at = mesh_coordinate(&p.mesh, p.atoms.pos[i], axis);
        int point = p.mesh.order == 1 ? round(at) : floor(at) + (corner >> axis & 1);
        if (p.mesh.order == 2) units *= 1 - fabs(at - point);
        cell = cell * p.mesh.dims[axis] + point % p.mesh.dims[axis];
      }
      for (int state = 0; state < 2; ++state)
        if (p.mesh.charge[state]) atomic_add(p.mesh.charge[state] + cell, convert_int_rte(units));
    }
  })";

int main() {
  clsoa::soa_vector<Atom> atoms;
  double expected_moment = 0;  // of the charge along z, which linear spreading keeps
  for (int i = 0; i < 5000; ++i) {
    const auto t = static_cast<float>(i);
    const Atom atom{{t * 0.37F, t * 0.11F, 4 + 3 * std::sin(t)}, i % 3 == 0 ? -1.F : 0.75F};
    atoms.push_back(atom);
    expected_moment += atom.charge * atom.pos.z;
  }

  clsoa::struct_of_arrays<int> mesh(8 * 12 * 16);
  const Params params{1 << 20,
                      &atoms,
                      {2,
                       {8, 12, 16},
                       {mesh.buffer(), nullptr},
                       {{0.25F, 0, 0}, {0.05F, 0.2F, 0}, {0, 0, 0.125F}}}};
  clsoa::build<Params>(source).kernel("spread")(clsoa::at_least(atoms.size()), params);

  double total = 0;
  double moment = 0;
  const auto cells = mesh.map();
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const double charge = cells[cell] / double{params.units_per_charge};
    total += charge;
    moment += charge * static_cast<double>(cell % 16) * 0.5;
  }
  const double expected_total = 3333 * 0.75 - 1667;
  std::printf("charge %.3f (expected %.3f), moment %.3f (expected %.3f)\n", total, expected_total,
              moment, expected_moment);
  return std::abs(total - expected_total) < 0.01 && std::abs(moment - expected_moment) < 0.05 ? 0
                                                                                              : 1;
}
