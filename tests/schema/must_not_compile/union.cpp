#include <clsoa/clsoa.hpp>

// expect: is a union
// expect: payload
struct Mesh {
  union {
    int i;
    float f;
  } payload;
};

int main() { clsoa::soa_vector<Mesh> meshes; }
