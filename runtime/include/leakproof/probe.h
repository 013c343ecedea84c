/// Probes to place by hand, where `leakproof confirm` says that it could not place its own. In any
/// other build they compile to nothing, and their arguments are not evaluated.
#pragma once

#ifndef LEAKPROOF_LABELS
/// Goes just after all labels have been loaded, before anything reads them. Takes their container.
#define LEAKPROOF_LABELS(labels) static_cast<void>(0)
/// Goes where held-out rows are scored. Takes one value on each side, or a container of them.
#define LEAKPROOF_SCORE(truth, predicted) static_cast<void>(0)
#endif
