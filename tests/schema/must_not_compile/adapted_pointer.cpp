#include <clsoa/clsoa.hpp>

// expect: is a pointer
// expect: Mesh::vertices
struct Mesh {
  explicit Mesh(int number = 0) : id(number) {}
  int id;
  float* vertices = nullptr;
};
BOOST_HANA_ADAPT_STRUCT(Mesh, id, vertices);

int main() { clsoa::soa_vector<Mesh> meshes; }
