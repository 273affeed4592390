clsoa_add_test(system NO_DEVICE)
