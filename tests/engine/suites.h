#pragma once

#include <check.h>

void conventions_add(Suite *suite);
void boundaries_add(Suite *suite);
void blockers_add(Suite *suite);
void references_add(Suite *suite);
void undoing_add(Suite *suite);
void reading_add(Suite *suite);
void cases_add(Suite *suite);
void recognition_add(Suite *suite);
