#include <clsoa/clsoa.hpp>

// expect: copy_as_bytes = true
// expect: Matrix
class Matrix {
 public:
  Matrix() = default;
  Matrix(const Matrix& other) : first_(other.first_) {}

 private:
  float first_ = 0;
};

int main() { clsoa::soa_vector<Matrix> matrices(1); }
