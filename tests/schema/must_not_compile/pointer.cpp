#include <clsoa/clsoa.hpp>

// expect: is a pointer
// expect: vertices
struct Mesh {
  int id;
  float* vertices[2];
};

int main() { clsoa::soa_vector<Mesh> meshes; }
