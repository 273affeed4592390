target_sources(clsoa PRIVATE
  capture_writer.cpp
  change_detector.cpp
  chrome_trace.cpp
  format.cpp
  kernel_tally.cpp
  launch_facts.cpp
  record_layout.cpp
  session.cpp
  source_files.cpp
  summary.cpp
  transfer_tally.cpp
)
