// Opens, uses and closes the plugin again and again. It does not link with clsoa itself.

#include "expect.hpp"

#include <dlfcn.h>

#include <thread>

int main(int argc, char** argv) {
  expect(argc == 2, "the plugin's path is the one argument");
  for (int round = 1; round <= 5; ++round) {
    void* plugin = nullptr;
    // The loader keeps a plugin for as long as a thread has one of its thread_local objects.
    std::thread([&] {
      plugin = dlopen(argv[1], RTLD_NOW);
      expect(plugin != nullptr, "the plugin loads");
      const auto round_trip = reinterpret_cast<int (*)(int)>(dlsym(plugin, "round_trip"));
      expect(round_trip(round) == round, "records come back from the device");
    }).join();
    expect(dlclose(plugin) == 0, "the plugin closes");
    expect(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr,
           "the code that clsoa's threads run is still in memory");
    dlclose(plugin);
  }
}
