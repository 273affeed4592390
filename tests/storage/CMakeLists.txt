clsoa_add_test(soa_vector BOTH_PATHS)
clsoa_add_test(kept_pointers NO_OCLGRIND BOTH_PATHS)
clsoa_add_test(held_columns BOTH_PATHS)
clsoa_add_test(check_mode NO_OCLGRIND BOTH_PATHS ENVIRONMENT CLSOA_CHECK=1)
