#include <clsoa/clsoa.hpp>

// expect: more than 128 members
#define EIGHT(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
#define THIRTY_TWO(p) EIGHT(p##a), EIGHT(p##b), EIGHT(p##c), EIGHT(p##d)
struct Mesh {
  int THIRTY_TWO(a), THIRTY_TWO(b), THIRTY_TWO(c), THIRTY_TWO(d), one_more;
};

int main() { clsoa::soa_vector<Mesh> meshes; }
