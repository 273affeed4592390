target_sources(clsoa PRIVATE
  session.cpp
)
