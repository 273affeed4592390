// Copies values of `size` bytes, which may lie at any address.
CLSOA_KERNEL void copy_values(global const uchar* restrict from, ulong offset, ulong from_stride,
                              ulong size, global uchar* restrict to, ulong to_stride, ulong count,
                              ulong chunk) {
  CLSOA_FOR_CHUNK(i, get_group_id(0), chunk, count) {
    for (uint k = 0; k < size; ++k) to[i * to_stride + k] = from[offset + i * from_stride + k];
  }
}
