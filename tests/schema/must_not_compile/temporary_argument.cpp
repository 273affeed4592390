#include <clsoa/clsoa.hpp>

// expect: this temporary container would be destroyed
int main() { clsoa::set_args(cl::Kernel(), 0, clsoa::soa_vector<float>(4)); }
