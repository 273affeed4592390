// The tests find each access by its kernel and its line's text.

#define PARAMS \
  global const float *a, global float *out, global const uint *at, SOA_PARAMS(Cell, cells)
#define I ((uint)get_global_id(0))
#define X get_global_id(0)
#define Y get_global_id(1)

kernel void counted_by_hardware(PARAMS) {
  uint i = get_global_id(0);
  float sum = a[i];
  sum += a[i + 1];
  sum += a[2 * i];
  sum += a[3 * i];
  sum += a[12 * i];
  sum += a[get_group_id(0)];
  sum += a[65535 - i];
  sum += length(((global const float4*)a)[i]);
  sum += ((global const uchar*)a)[i];
  sum += a[at[i]];
  out[i] = sum;
}

kernel void branches(PARAMS) {
  if (I % 32 < 8) {
    out[I] = 1;
  } else {
    out[65536 + 2 * I] = 2;
  }
}

// Counting each lane's n-th access as one request would mix the turns of these loops.
kernel void loops(PARAMS) {
  float sum = 0;
  for (uint k = 0; k < 4 + at[0] / 65536; ++k) {
    if (I / 8 % 4 == k) sum += a[k * 65536 + I];
    for (uint j = 0; j <= I / 16 % 2 + at[1] / 65536; ++j) sum += a[(2 * k + j) * 65536 + I + 32];
  }
  out[I] = sum;
}

__attribute__((noinline)) float fetch(global const float* from, uint index) { return from[index]; }

kernel void calls(PARAMS) {
  float sum = 0;
  if (I % 32 < 16) sum += fetch(a, I);
  out[I] = sum + fetch(a, 65536 + I);
}

kernel void rows_2d(PARAMS) {
  float sum = a[Y * 256 + X];
  sum += a[X * 256 + Y];
  sum += a[Y * 256 + X + 1];
  out[Y * 256 + X] = sum;
}

kernel void shared(PARAMS) {
  local float tile[256];
  event_t copied = async_work_group_copy(tile, a + 256 * get_group_id(0), 256, 0);
  wait_group_events(1, &copied);
  for (uint k = 0; k < 2; ++k) {
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc((global uint*)out + I);
  }
  out[65536 + I] = tile[255 - get_local_id(0)] + length(vload3(I, a));
}

kernel void vectors(PARAMS) {
  ((global float4*)out)[I] = (float4)(a[I], I, 1, 2);
  ((global float4*)out)[65536 + I] = (float4)(I, 2 * I, 3 * I, 4 * I);
  SOA_VIEW(Cell, cells);
  cells.normal[I] *= 2;
}

kernel void fields(PARAMS) {
  SOA_VIEW(Cell, cells);
  Cell cell = Cell_load(cells, I);
  SOA_AT(cells, weights, I, 2) = cell.flow.y;
}

kernel void some_gathered(PARAMS) {
  SOA_VIEW(Cell, cells);
  Cell other = Cell_load(cells, at[I]);
  out[I] = other.flow.x * other.flow.y + length(other.normal) + cells.owner[I];
}

kernel void same_record(PARAMS) {
  SOA_VIEW(Cell, cells);
  float sum = 0;
  for (uint k = 0; k < 3; ++k) sum += length(cells.normal[k]);
  out[I] = sum;
}
