#include "lib/core/features.h"
#include "lib/features/counters/counters.h"

const struct feature *const all_features[] = {&counters_feature, NULL};
