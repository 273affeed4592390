clsoa_add_test(blocks)
clsoa_add_test(barriers)
