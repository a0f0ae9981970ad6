#pragma once

#include "engine/sample.h"

void chains_add(Suite *suite);
void guards_add(Suite *suite);
void undo_add(Suite *suite);
