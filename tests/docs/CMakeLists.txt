clsoa_add_test(snippets NO_OCLGRIND)
clsoa_add_python_test(docs "${CMAKE_CURRENT_SOURCE_DIR}" docs)
