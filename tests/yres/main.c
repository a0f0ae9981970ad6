#include "yres/sample.h"

int main(void)
{
    fixture_compares_with_recent = true;
    Suite *suite = suite_create("yres");
    monitor_add(suite);
    checks_add_tests(suite);
    audit_add(suite);
    install_add(suite);
    procedures_add(suite);
    settings_add(suite);
    steps_add(suite);
    return fixture_run(suite);
}
