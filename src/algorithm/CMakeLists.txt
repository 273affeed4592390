target_sources(clsoa PRIVATE
  bundle.cpp
  expression.cpp
  expression_source.cpp
  field_uses.cpp
  filter.cpp
  move.cpp
  radix_sort.cpp
  reduce.cpp
  replacement.cpp
  result_reader.cpp
  scratch.cpp
  sort.cpp
  values.cpp
  workshop.cpp
)
clsoa_embed_kernels(clsoa bundle expression filter group move radix_key radix_sort
                    radix_sort_nvidia reduce)
