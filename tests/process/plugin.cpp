// Starts every kind of thread that clsoa has, from a shared object that will be closed.

#include <clsoa/clsoa.hpp>

#include <vector>

struct Pair {
  int first, second;
};

extern "C" [[gnu::visibility("default")]] int round_trip(int value) {
  std::vector<Pair> pairs(200'000, {0, value});
  clsoa::struct_of_arrays<Pair> columns(pairs.size());
  columns.upload_async(pairs).wait();
  pairs.back() = {};
  columns.download(pairs);
  return pairs.back().second;
}
