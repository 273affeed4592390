#include <clsoa/clsoa.hpp>

// expect: has a bit-field
// expect: Mesh
struct Mesh {
  int id;
  unsigned flags : 3;
};

int main() { clsoa::soa_vector<Mesh> meshes; }
