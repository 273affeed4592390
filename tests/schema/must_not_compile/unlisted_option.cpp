#include <clsoa/clsoa.hpp>

// expect: wrap them in clsoa::options
struct Ray {
  cl_float3 origin;
};

template <>
struct clsoa::record_traits<Ray> {
  static constexpr auto options = clsoa::vec3(&Ray::origin);
};

int main() { clsoa::soa_vector<Ray> rays; }
