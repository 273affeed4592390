#include <clsoa/clsoa.hpp>

struct Ray {
  clsoa::float3 origin;
  int depth;
};

// expect: an order goes after its key
int main() {
  clsoa::soa_vector<Ray> rays;
  clsoa::sort(rays, clsoa::descending, &Ray::depth);
}
