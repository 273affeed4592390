// What some consecutive records amount to, if their terms are combined within runs. It needs no
// identity, so an operation is only ever given terms and its own results.

// Mesa miscopies a struct whose first member is narrower than the others.
#if VALUE_SIZE == 1
#define WIDENED(value) as_uchar(value)
#define VALUE_OF(sum) AS_VALUE((uchar)(sum).value)
typedef uint wide_value;
#elif VALUE_SIZE == 2
#define WIDENED(value) as_ushort(value)
#define VALUE_OF(sum) AS_VALUE((ushort)(sum).value)
typedef uint wide_value;
#else
#define WIDENED(value) (value)
#define VALUE_OF(sum) (sum).value
typedef VALUE wide_value;
#endif

typedef struct {
  wide_value value;  // Of the terms since the last start of a run.
  uint starts;       // How many runs start among the records.
  uint has_terms;    // There is at least one record.
} run_sum;

static inline __attribute__((always_inline)) run_sum make_run_sum(VALUE value, uint starts,
                                                                  uint has_terms) {
  run_sum result;
  result.value = WIDENED(value);
  result.starts = starts;
  result.has_terms = has_terms;
  return result;
}

static inline __attribute__((always_inline)) run_sum add_run_sums(run_sum a, run_sum b) {
  VALUE value = b.has_terms ? VALUE_OF(b) : VALUE_OF(a);
  if (a.has_terms && b.has_terms && b.starts == 0) value = clsoa_combine(VALUE_OF(a), VALUE_OF(b));
  return make_run_sum(value, a.starts + b.starts, a.has_terms | b.has_terms);
}

#define CLSOA_SUM run_sum
#define CLSOA_ADD add_run_sums
#define CLSOA_ZERO make_run_sum((VALUE)0, 0, 0)
