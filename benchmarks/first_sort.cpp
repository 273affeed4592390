// Prints the seconds that this process's first sort takes, its builds included.

#include "harness.hpp"

#include <iostream>

int main() {
  clsoa::soa_vector<Light> lights(1024, {{}, {}, 1});
  const clsoa::queue queue = clsoa::default_queue();
  std::cout << bench::seconds([&] {
    clsoa::sort(lights, &Light::intensity);
    queue.finish();
  });
}
