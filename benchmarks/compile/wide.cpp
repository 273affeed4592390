#include <clsoa/clsoa.hpp>

#define EIGHT(p)                \
  float p##0, p##1, p##2, p##3; \
  int p##4, p##5;               \
  short p##6;                   \
  clsoa::float3 p##7;
#define THIRTY_TWO(p) EIGHT(p##a) EIGHT(p##b) EIGHT(p##c) EIGHT(p##d)

struct Wide {
  THIRTY_TWO(a) THIRTY_TWO(b) THIRTY_TWO(c) THIRTY_TWO(d)
};

int main() {
  clsoa::soa_vector<Wide> records(1);
  clsoa::build<Wide>("kernel void touch(SOA_PARAMS(Wide, v)) {}").kernel("touch")(1, records);
  return records.read()[0].dd5;
}
