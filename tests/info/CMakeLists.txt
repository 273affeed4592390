add_test(NAME info COMMAND clsoa-info)
set_tests_properties(info PROPERTIES FAIL_REGULAR_EXPRESSION FAILED
                     PASS_REGULAR_EXPRESSION "Devices.*Chosen: .*algorithms: .*reduce +passed")
clsoa_add_rusticl_test(info clsoa-info)

set(info ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:clsoa-info>)
clsoa_add_self_check(info.no_device 1 "Devices.*fits no device"
                     "${CMAKE_COMMAND}" -E env CLSOA_DEVICE=abacus ${info})
clsoa_add_self_check(info.failure 1 "FAILED: [^\n]*CLSOA_LAYOUT"
                     "${CMAKE_COMMAND}" -E env CLSOA_LAYOUT=sideways ${info})
