clsoa_add_test(preprocessor NO_DEVICE)
clsoa_add_test(declarations NO_DEVICE SOURCES bad_source.cpp)
clsoa_add_test(source_reader)
