// Under CLSOA_CHECK=1, AddressSanitizer must stop this program in `read_stale_record`.

#include <clsoa/clsoa.hpp>

namespace {

int read_stale_record(const int* kept) { return kept[1]; }

}  // namespace

int main() {
  clsoa::soa_vector<int> values(3);
  const int* kept = values.data();
  clsoa::for_each(values, "r += 1;");
  return read_stale_record(kept);
}
