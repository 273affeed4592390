clsoa_add_test(launch)
clsoa_add_test(sources)
clsoa_add_test(kernel_checks)
clsoa_add_test(allocation NO_OCLGRIND)
