#include <clsoa/clsoa.hpp>

#include <vector>

// expect: this temporary would be destroyed
int main() { clsoa::struct_of_arrays<float>(4).upload_async(std::vector<float>(4)); }
