clsoa_add_test(analysis NO_DEVICE SOURCES translated_text.cpp)
clsoa_add_test(translated_kernels SOURCES comparison.cpp kernel_generator.cpp random_kernels.cpp)
