#include <clsoa/clsoa.hpp>

#include <string>

// expect: is a string
// expect: title
struct Label {
  std::string title;
};
struct Mesh {
  int id;
  Label label;
};

int main() { clsoa::soa_vector<Mesh> meshes; }
