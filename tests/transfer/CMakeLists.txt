clsoa_add_test(transfer BOTH_PATHS SOURCES conversion.cpp)
