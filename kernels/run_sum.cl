// What some consecutive records amount to, if their terms are combined within runs. It needs no
// identity, so an operation is only ever given terms and its own results.

typedef struct {
  VALUE value;     // Of the terms since the last start of a run.
  uint starts;     // How many runs start among the records.
  uint has_terms;  // There is at least one record.
} run_sum;

static inline __attribute__((always_inline)) run_sum make_run_sum(VALUE value, uint starts,
                                                                  uint has_terms) {
  run_sum result;
  result.value = value;
  result.starts = starts;
  result.has_terms = has_terms;
  return result;
}

static inline __attribute__((always_inline)) run_sum add_run_sums(run_sum a, run_sum b) {
  VALUE value = b.has_terms ? b.value : a.value;
  if (a.has_terms && b.has_terms && b.starts == 0) value = clsoa_combine(a.value, b.value);
  return make_run_sum(value, a.starts + b.starts, a.has_terms | b.has_terms);
}

#define CLSOA_SUM run_sum
#define CLSOA_ADD add_run_sums
#define CLSOA_ZERO make_run_sum((VALUE)0, 0, 0)
