#include <clsoa/clsoa.hpp>

struct Ray {
  clsoa::float3 origin;
  int depth;
};

// expect: no member can follow a computed value
int main() {
  clsoa::soa_vector<Ray> rays;
  clsoa::sort(rays, clsoa::computed<clsoa::float3>("-r.origin"), &clsoa::float3::y);
}
