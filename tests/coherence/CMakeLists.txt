clsoa_add_test(coherence_state NO_DEVICE SOURCES lost_ranges.cpp)
# The model check visits every state, which takes minutes without optimisation.
set_source_files_properties(coherence_state.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
