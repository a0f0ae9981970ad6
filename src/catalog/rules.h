/* Turns the config's rules into layouts. */
#pragma once

#include "catalog/warehouse.h"

/* The first rule that matches a table describes it, or adds to what a loader found. */
void rules_apply(Catalog *catalog, const Profile *profile);
