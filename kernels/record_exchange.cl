// Moves one field between columns and the rows of a message. The field is `elements` of `lanes`
// scalars, each a UNIT. Offsets, strides (between records) and steps (between elements) are bytes.

#define NOWHERE UINT_MAX

CLSOA_INLINE ulong place(global const uint* list, ulong k) { return list ? list[k] : k; }

// `from` and `to` may be one buffer, if no record is both read and written.
CLSOA_KERNEL void copy_field(global const uchar* from, ulong from_offset, ulong from_stride,
                             ulong from_step, global const uint* from_list, ulong from_first,
                             global uchar* to, ulong to_offset, ulong to_stride, ulong to_step,
                             global const uint* to_list, ulong to_first, ulong elements,
                             ulong lanes, ulong count, ulong chunk) {
  CLSOA_FOR_CHUNK(k, get_group_id(0), chunk, count) {
    const ulong target = place(to_list, to_first + k);
    if (to_list && target == NOWHERE) continue;
    global const uchar* in = from + from_offset + place(from_list, from_first + k) * from_stride;
    global uchar* out = to + to_offset + target * to_stride;
    for (uint element = 0; element < elements; ++element, in += from_step, out += to_step) {
      for (uint lane = 0; lane < lanes; ++lane) {
        ((global UNIT*)out)[lane] = ((global const UNIT*)in)[lane];
      }
    }
  }
}

#ifdef ADD

// The same parameters. `to_list` ascends, and the first of equal places adds for all of them, so
// sums need no atomics and have one order.
CLSOA_KERNEL void add_field(global const uchar* from, ulong from_offset, ulong from_stride,
                            ulong from_step, global const uint* from_list, ulong from_first,
                            global uchar* to, ulong to_offset, ulong to_stride, ulong to_step,
                            global const uint* to_list, ulong to_first, ulong elements, ulong lanes,
                            ulong count, ulong chunk) {
  to_list += to_first;
  CLSOA_FOR_CHUNK(k, get_group_id(0), chunk, count) {
    if (k > 0 && to_list[k - 1] == to_list[k]) continue;
    for (ulong same = k; same < count && to_list[same] == to_list[k]; ++same) {
      global const uchar* in =
          from + from_offset + place(from_list, from_first + same) * from_stride;
      global uchar* out = to + to_offset + to_list[k] * to_stride;
      for (uint element = 0; element < elements; ++element, in += from_step, out += to_step) {
        for (uint lane = 0; lane < lanes; ++lane) ADD(out, in, lane);
      }
    }
  }
}

#endif

CLSOA_INLINE uint count_below(global const uint* ascending, uint count, uint limit) {
  uint low = 0;
  while (low < count) {
    const uint middle = low + (count - low) / 2;
    if (ascending[middle] < limit) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// A container shrinks to `size`, and arrivals have taken the first `filled` of its holes. This
// gives each of the `count` places past the end one of the other holes, or NOWHERE if it is one
// itself.
CLSOA_KERNEL void assign_holes(global const uint* restrict holes, ulong hole_count, ulong filled,
                               ulong size, ulong count, ulong chunk, global uint* restrict to) {
  const uint within = count_below(holes, hole_count, size);
  CLSOA_FOR_CHUNK(k, get_group_id(0), chunk, count) {
    const uint earlier = count_below(holes, hole_count, size + k);
    const bool is_hole = earlier < hole_count && holes[earlier] == size + k;
    to[k] = is_hole ? NOWHERE : holes[filled + k - (earlier - within)];
  }
}
