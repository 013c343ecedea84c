leakproof_library(
  leakproof_probes
  SOURCES described.cpp editor.cpp fits.cpp placer.cpp plan.cpp reach.cpp scope.cpp scores.cpp
          shapes.cpp sides.cpp survey.cpp timeline.cpp watches.cpp
  LINKS leakproof_engine)
