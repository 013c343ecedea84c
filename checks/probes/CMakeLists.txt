leakproof_library(
  leakproof_probes
  SOURCES editor.cpp plan.cpp reach.cpp scores.cpp survey.cpp timeline.cpp
  LINKS leakproof_engine)
