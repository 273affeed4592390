// Up to eight columns and their twins, as a kernel's parameters. Pitches and firsts count records.
// The planes of all the columns are numbered in one sequence.

#define SLOTS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define SLOT_PARAMETERS(n) \
  , global const uchar *from##n, global uchar *to##n, ulong stride##n, ulong planes##n
#define SLOT_ARGUMENTS(n) , from##n, to##n, stride##n, planes##n
#define COLUMN_PARAMETERS ulong from_pitch, ulong to_pitch SLOTS(SLOT_PARAMETERS)
#define COLUMN_ARGUMENTS from_pitch, to_pitch SLOTS(SLOT_ARGUMENTS)

// A place in one plane of a column, and one in its twin.
typedef struct {
  global const uchar* from;
  global uchar* to;
  ulong stride;
} plane_places;

// Once a slot has been chosen, `left` wraps around to more than any other slot has.
#define CHOOSE_SLOT(n)          \
  if (left < (uint)planes##n) { \
    at->from = from##n;         \
    at->to = to##n;             \
    at->stride = stride##n;     \
    within = left;              \
  }                             \
  left -= (uint)planes##n;

// Inlining a function that returns a struct leaves an intrinsic that Oclgrind cannot run.
CLSOA_INLINE void find_places(plane_places* at, uint plane, ulong from_first, ulong to_first,
                              COLUMN_PARAMETERS) {
  uint left = plane, within = 0;
  SLOTS(CHOOSE_SLOT)
  at->from += (within * from_pitch + from_first) * at->stride;
  at->to += (within * to_pitch + to_first) * at->stride;
}

#define COPY_UNITS(unit)                                          \
  CLSOA_ROLLED for (uint k = 0; k < stride / sizeof(unit); ++k) { \
    ((global unit*)at.to)[k] = ((global const unit*)at.from)[k];  \
  }

// One work-item copies what one plane holds of one record.
CLSOA_INLINE void copy_element(uint plane, ulong from_first, ulong to_first, COLUMN_PARAMETERS) {
  plane_places at = {0, 0, 0};
  find_places(&at, plane, from_first, to_first, COLUMN_ARGUMENTS);
  const uint stride = at.stride;
  if (stride % sizeof(uint4) == 0) {
    COPY_UNITS(uint4)
  } else if (stride % sizeof(uint) == 0) {
    COPY_UNITS(uint)
  } else {
    COPY_UNITS(uchar)
  }
}
