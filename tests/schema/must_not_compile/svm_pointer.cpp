#include <clsoa/clsoa.hpp>

// expect: SVM pointer
int main() {
  float* shared = nullptr;
  clsoa::kernel()(1, shared);
}
