// The conclusions as a document, for the terminal and for the page.
#pragma once

#include "leakproof/document.h"
#include "tool/confirm/report/conclusions.h"

namespace leakproof::confirm {

/// A table of the scores, and a sentence for each finding.
report::Document briefDocument(Conclusions all);

/// Also each leak's path through the source, the charts, the folds and the results note.
report::Document fullDocument(const Conclusions& conclusions);

} // namespace leakproof::confirm
