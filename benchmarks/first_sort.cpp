// Prints the seconds that this process's first sort takes, its builds included. The argument is the
// binary logarithm of the number of records.

#include "harness.hpp"

#include <iostream>
#include <string>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  clsoa::soa_vector<Light> lights(std::size_t{1} << std::stoi(argv[1]), {{}, {}, 1});
  const clsoa::queue queue = clsoa::default_queue();
  std::cout << bench::seconds([&] {
    clsoa::sort(lights, &Light::intensity);
    queue.finish();
  });
}
