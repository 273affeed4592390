#include <clsoa/clsoa.hpp>

// expect: union
struct Mesh {
  int id;
  union {
    int i;
    float f;
  };
};

int main() { clsoa::soa_vector<Mesh> meshes; }
