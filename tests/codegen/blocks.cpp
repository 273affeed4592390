#include "support/support.hpp"

namespace {

struct Camera {
  char mode;
  clsoa::float3 eye;
  bool flipped;
  clsoa::half gamma;
  std::int64_t frame;
};

struct Grid {
  char order;
  clsoa::buffer<float> charges[2];
  int dims[3];
  clsoa::buffer<const float> weights;
  float recip[3][3];
};

struct Params {
  Camera camera;
  clsoa::soa_vector<Light>* lights;
  Grid grids[2];
  const clsoa::struct_of_arrays<Light>* fixed;
  clsoa::soa_vector<float>* out;
  float scale;
};

struct OnlyBuffers {
  clsoa::buffer<const float> in;
};

const clsoa::program& program() {
  static const clsoa::program built = clsoa::build<Params, Camera, OnlyBuffers>(R"(
    float weigh(Grid_block grid) { return grid.weights[1] * grid.recip[2][1] + grid.dims[2] + grid.order; }
    int nulls(const Params_block* p) { return !p->grids[0].weights + !p->grids[1].charges[0]; }
    kernel void step_once(int before, SOA_BLOCK_PARAMS(Params, p), int after) {
      SOA_BLOCK(Params, p);
      p.out[0] = weigh(p.grids[1]);
      p.out[1] = nulls(&p) + before + after;
      p.out[2] = p.fixed.size ? Light_load(p.fixed, 1).intensity : -1;
      p.grids[1].charges[1][0] = p.camera.eye.z;
      p.lights.intensity[0] *= p.scale;
    }
    kernel void look(SOA_BLOCK_PARAMS(Camera, c), SOA_BLOCK_PARAMS(OnlyBuffers, b), global float* out) {
      SOA_BLOCK(Camera, c);
      SOA_BLOCK(OnlyBuffers, b);
      Camera plain = c;
      out[0] = plain.mode; out[1] = c.eye.y; out[2] = c.flipped; out[3] = c.gamma;
      out[4] = c.frame >> 40; out[5] = !b.in;
    })");
  return built;
}

struct simulation {
  clsoa::soa_vector<Light> lights{light_number(0)};
  clsoa::struct_of_arrays<Light> fixed{2, light_number(1)};
  clsoa::soa_vector<float> out = clsoa::soa_vector<float>(3);
  clsoa::struct_of_arrays<float> weights{2, 3.F};
  clsoa::struct_of_arrays<float> charges{1};
  Params params{{'a', {1, 2, 3}, true, 1.5F, 0}, &lights, {}, &fixed, &out, 2};
  clsoa::kernel step = program().kernel("step_once");

  simulation() {
    params.grids[1] = {4, {nullptr, charges.buffer()}, {0, 0, 100}, weights.buffer(), {}};
    params.grids[1].recip[2][1] = 10;
  }
};

}  // namespace

TEST_CASE("a plain struct is the simplest block") {
  clsoa::soa_vector<float> out(6);
  program().kernel("look")(1, Camera{'a', {1, 2, 3}, true, 1.5F, 9LL << 40}, OnlyBuffers{}, out);
  CHECK(records_of(out) == std::vector<float>{'a', 2, 1, 1.5, 9, 1});
}

TEST_CASE("a nested block carries values, arrays, buffers and containers") {
  simulation s;
  s.step(1, 10, s.params, 20);
  CHECK(records_of(s.out) == std::vector<float>{134, 32, 14});
  CHECK(records_of(s.charges)[0] == 3);
  CHECK(s.lights[0].intensity == 12);

  s.lights[0].intensity = 1;
  s.params.fixed = nullptr;
  s.step(1, 0, s.params, 0);
  CHECK((s.lights[0].intensity == 2 && s.out[2] == -1));
}

TEST_CASE("changing a scalar between launches costs no transfer") {
  simulation s;
  s.step(1, 0, s.params, 0);
  const auto before = clsoa::default_queue().transfers();
  s.params.scale = 10;
  s.step(1, 0, s.params, 0);
  CHECK(clsoa::default_queue().transfers() == before);
  CHECK(s.lights[0].intensity == 120);
}

TEST_CASE("mistakes with blocks are refused by name") {
  simulation s;
  check_error([&] { s.step(1, 0, s.params.camera, 0); }, {"a block of Params", "Camera"});
  s.params.grids[0].charges[1] = s.lights.buffer(&Light::intensity);
  check_error([&] { s.step(1, 0, s.params, 0); },
              {"p.lights", "p.grids[0].charges[1]", "share a buffer"});
  check_error(
      [] {
        (void)clsoa::build<OnlyBuffers>(
            "kernel void k(SOA_BLOCK_PARAMS(OnlyBuffers, b)) { SOA_BLOCK(OnlyBuffers, b);\nb.in[0] "
            "= 1; }");
      },
      {"<source>:2:"});
}
