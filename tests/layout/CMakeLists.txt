clsoa_add_test(layouts NO_DEVICE)
