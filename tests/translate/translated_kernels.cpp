#include "translate/comparison.hpp"

namespace {

const std::string body_type = R"(
#pragma OPENCL FP_CONTRACT OFF
typedef struct { float x, y, z; } Point;
typedef struct {
  float3 pos, vel;
  float mass;
  int next;
  uchar tag;
  Point at;
  float old[3];
  uint hist[4];
  short row[2][3];
} Body;
)";

/// A kernel over Bodies, under columns, a grouping, and packed vectors.
comparison on_bodies(std::string_view text) {
  return {concat(body_type, text),
          {"columns", "pos mass | vel tag hist | at row old", "packed() | next vel"}};
}

}  // namespace

TEST_CASE("pointers pass through variables and helpers, for two containers") {
  on_bodies(R"(
    void step(global Body* p, float dt);
    static inline global Body* pick(global Body* all, int i) { return i < 0 ? 0 : &all[i]; }
    __attribute__((noinline)) float speed(global const Body* p) { return p->vel.x + (*p).vel.y; }
    void normalise(global float3* v) { *v = *v * 2; v->x += 1; }
    void shift(global Point* p) { p->y += p[0].z; }
    kernel void k(global Body* a, global Body* b) {
      size_t i = get_global_id(0);
      global Body* p = a + i, *q = pick(b, i), **unrelated = 0;
      step(p, 0.5f);
      step(q, 2);
      normalise(&a[i].vel);
      shift(&q->at);
      { int p = 3; a[i].next += p; }
    }
    void step(global Body* p, float dt) { p->pos += p->vel * dt; p->mass = speed(p); })")
      .check();
}

TEST_CASE("pointer arithmetic gives the same records, and evaluates each operand once") {
  on_bodies(R"(
    kernel void k(global Body* bodies, global int* out, int n) {
      if (get_global_id(0) != 0) return;
      int k = 0, j = 1;
      bodies[k++].mass += 1;
      bodies[k++].row[j--][k > 100] += 2;
      bodies[k++] = bodies[n - 1];
      Body b = *(bodies + k++);
      b.hist[2] += 7;
      global Body *end = bodies + n, *best = 0;
      for (global Body* p = bodies; p < end; p++) {
        if (!best || p->next > 3) best = p;  // Intel's GPU compiler crashes on a load from best.
        global Body* heavy = p->mass > 16 ? p : 0;
        out[p - bodies] = heavy ? heavy->next : heavy == NULL;
      }
      *best = b;
      (--end)->tag = k + j;
      bodies += 2u;
      (end - 1u)->next = bodies[-1].next + (bodies - end) + sizeof end->at + sizeof(end->row[0]);
      3[bodies].at = bodies[4].at = (k, bodies)->at;
    })")
      .check();
}

TEST_CASE("variables may have the names of a translation's own") {
  on_bodies(R"(
    kernel void k(global Body* bodies) {
      size_t clsoa_value = get_global_id(0), clsoa_record = clsoa_value % 2;
      vstore2((uint2)(clsoa_value, 7), clsoa_record, bodies[clsoa_value].hist);
    })")
      .check();
}

TEST_CASE("a record keeps its size") {
  comparison{R"(
    typedef struct { float3 pos; uchar tag; } Body;
    kernel void k(global Body* bodies) { bodies[get_global_id(0)].tag = sizeof *bodies; })"}
      .check();
}

TEST_CASE("built-ins reach members, arrays and lanes") {
  on_bodies(R"(
    uint total(global const uint* h, int n) { uint sum = 0; while (n--) sum += *h++; return sum; }
    void copy(global void* to, global const void* from) {
      for (int k = 0; k < 7; ++k) ((global uchar*)to)[k] = ((global const uchar*)from)[k];
    }
    kernel void k(global Body* bodies, global Body* cells, global const Body* fixed) {
      size_t i = get_global_id(0);
      atomic_inc(&cells[bodies[i].next].next);
      atomic_add(cells[0].hist + i % 4, 2);
      bodies[i].pos = vload3(0, bodies[i].old) + vload3(0, &bodies[i].at.x);
      vstore3(bodies[i].vel, 0, &bodies[i].at.x);
      vstore2(vload4(0, &fixed[i].hist[0]).wy, i % 2, bodies[i].hist);
      bodies[i].vel.xy = bodies[i].pos.zx;
      for (int r = 0; r < 2; ++r)
        for (int c = 0; c < 3; ++c) bodies[i].row[r][c] += r * c + total(bodies[i].hist, 4);
      global uchar* flat = (global uchar*)bodies[i].row;
      flat[i % 12] ^= 5;
      copy(bodies[i].hist + 1, fixed[i].row);
      bodies[i].old[1] = fract(bodies[i].old[0] / 4, &bodies[i].mass);
    })")
      .check();
}

TEST_CASE("a write is found although its pointer is const") {
  on_bodies(R"(
    kernel void k(global const Body* a, global Body* p) {
      a += get_global_id(0);
      *(global int*)&a->mass = 5;
      ((global Body*)a)->tag = 9;
      ((global float*)&a->vel)[2] = 3;
      p[get_global_id(0)].mass = sincos(0.0f, &p[get_global_id(0)].at.z);
    })")
      .check();
}

TEST_CASE("the struct may come from a header, options and macros") {
  scratch_folder folder;
  const auto header = folder.write("body.h", R"(
    #if PRECISION == 2
    typedef long real;
    #else
    typedef short real;
    #endif
    struct Body { char tag; real pos; int3 cell; };)");
  comparison{concat("#include \"", header.generic_string(), "\"\n", R"(
    #define POS(i) bodies[i].pos
    #undef mass
    kernel void k(global struct Body* bodies) {
      int mass = 2;
      #pragma unroll
      for (int n = 0; n < 2; ++n) POS(get_global_id(0)) *= mass + record;
      bodies[get_global_id(0)].cell.y = sizeof(POS(0));
    })"),
             {"columns", "tag pos cell | packed()"},
             "-DPRECISION=2 -Dmass=7 -Drecord=1"}
      .check();
}

TEST_CASE("one container may be bound twice, beside a buffer of the same struct") {
  comparison twice = on_bodies(R"(
    float weigh(global const Body* p) { return p->mass; }
    kernel void k(global Body* a, global Body* plain, global Body* b) {
      size_t i = get_global_id(0);
      a[i].mass = 1;
      b[i].mass = 2;
      global Body* either = i % 2 ? a : b;
      plain[i].next = weigh(a + i) + weigh(plain + i) + either[i].tag + (a == b);
      a[i].at = plain[i].at;
      plain[i] = b[i];
    })");
  twice.bound = {.same_as = {{2, 0}}, .untouched = {1}};
  twice.check();
}

TEST_CASE("records pass through local memory, and writes are seen after a barrier") {
  on_bodies(R"(
    void wait(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
    kernel void k(global Body* bodies, global float* out) {
      local Body tile[8];
      size_t i = get_global_id(0), other = i ^ 1;
      tile[get_local_id(0)] = bodies[i];
      float before = bodies[other].mass;
      wait();
      bodies[i].mass += tile[7 - get_local_id(0)].pos.y + 1;
      wait();
      out[i] = bodies[other].mass - before;
    })")
      .check();
}

TEST_CASE("copying a record carries its padding and its spare lanes") {
  comparison copies = on_bodies(R"(
    kernel void k(global Body* to, constant Body* from) {
      to[get_global_id(0)] = from[from[get_global_id(0)].next];
    })");
  copies.compares_padding = true;
  copies.check();
}

TEST_CASE("unions, packed structs and unusual members keep their bytes") {
  comparison{R"(
    typedef struct { ushort low, high; } Halves;
    enum kind { solid, liquid };
    typedef struct {
      char tag;
      union { uint word; float real; Halves halves; uchar bytes[8]; };
      union { ulong wide; uint narrow[2]; } pairs[2];
      struct __attribute__((packed)) { char c; int i; } tight;
      struct { bool is_set; enum kind state; };
      volatile int flag;
    } Cell;
    void swap(global Halves* h) { Halves old = *h; h->low = old.high; h->high = old.low; }
    kernel void k(global Cell* cells, global Cell* more) {
      global Cell* p = &cells[get_global_id(0)];
      p->real = 1.5f;
      p->flag += p->word >> 20;
      swap(&p->halves);
      for (global uchar* b = p->bytes + 2; b != p->bytes + 8; ++b) *b += p->tag;
      p->pairs[p->tag % 2].narrow[1] = p->tight.i++;
      p->pairs[0] = p->pairs[1];
      more[get_global_id(0)].tight = p->tight;
      p->is_set = p->state;
      p->state = liquid;
    })",
             {"columns", "tag tight | is_set flag"}}
      .check();
}

TEST_CASE("an empty container tests as null") {
  comparison tests{concat(body_type, R"(
    int is_given(global const Body* p) { return p != 0; }
    kernel void k(global Body* none, global Body* some, global Body* unused, global int* out) {
      size_t i = get_global_id(0);
      out[i] = (none ? none[i].next : 100) + (some ? some[i].next : 200) + 1000 * is_given(unused);
    })")};
  tests.empty = {0, 2};
  tests.check();
}
