#include <clsoa/clsoa.hpp>

// expect: BOOST_HANA_ADAPT_STRUCT
struct Named {
  int id;
};
struct Mesh : Named {
  float area;
};

int main() { clsoa::soa_vector<Mesh> meshes; }
