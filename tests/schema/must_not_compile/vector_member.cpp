#include <clsoa/clsoa.hpp>

#include <vector>

// expect: not trivially copyable
// expect: indices
struct Mesh {
  std::vector<int> indices;
};

int main() { clsoa::soa_vector<Mesh> meshes; }
