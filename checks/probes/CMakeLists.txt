leakproof_library(
  leakproof_probes
  SOURCES described.cpp editor.cpp fits.cpp placer.cpp plan.cpp reach.cpp scores.cpp sides.cpp
          survey.cpp timeline.cpp
  LINKS leakproof_engine)
