/// The whole library, except the GoogleTest matchers in leakproof/matchers.h.
#pragma once

#include "leakproof/baselines.h"
#include "leakproof/cross_validation.h"
#include "leakproof/data_checks.h"
#include "leakproof/influence.h"
#include "leakproof/luck.h"
#include "leakproof/metrics.h"
#include "leakproof/paired.h"
#include "leakproof/probability.h"
#include "leakproof/reports.h"
#include "leakproof/splits.h"
#include "leakproof/wear.h"
