/* Turns the config's rules into layouts. */
#pragma once

#include "catalog/catalog.h"
#include "config/config.h"

/* The first rule that matches a table describes it, or adds to what a loader found. */
void rules_apply(Catalog *catalog, const Profile *profile);
