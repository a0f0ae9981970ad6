/* How often the server is asked, and that asking less changes no answer. */
#include "trips/suites.h"

int main(void)
{
    Suite *suite = suite_create("trips");
    batches_add(suite);
    cache_add(suite);
    return fixture_run(suite);
}
