/* A script that a DBA can read and sign: its review, its guards' words, and `apply` of its file. */
#include "review/suites.h"

int main(void)
{
    Suite *suite = suite_create("review");
    page_add(suite);
    guards_add(suite);
    saved_add(suite);
    earlier_add(suite);
    return fixture_run(suite);
}
