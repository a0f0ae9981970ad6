#include "engine/fixture.h"
#include "engine/suites.h"

int main(void)
{
    Suite *suite = suite_create("tables");
    conventions_add(suite);
    boundaries_add(suite);
    recognition_add(suite);
    cases_add(suite);
    return fixture_run(suite);
}
