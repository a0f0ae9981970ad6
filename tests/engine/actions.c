#include "engine/fixture.h"
#include "engine/suites.h"

int main(void)
{
    Suite *suite = suite_create("actions");
    blockers_add(suite);
    references_add(suite);
    undoing_add(suite);
    reading_add(suite);
    return fixture_run(suite);
}
