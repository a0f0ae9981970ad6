/* What a plan promises: that its undo works, and that its saved script is as careful as it is. */
#include "promises/suites.h"

int main(void)
{
    Suite *suite = suite_create("promises");
    chains_add(suite);
    guards_add(suite);
    undo_add(suite);
    return fixture_run(suite);
}
