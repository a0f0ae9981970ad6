#include "review/file.h"

#include "actions/saved.h"

Plan *file_read(Fixture *fixture, const char *bytes, gssize length, GError **error)
{
    g_autofree char *path = runner_write("ticket.sql", bytes, length);
    g_autoptr(Seal) seal = seal_read(path, error);
    return seal != NULL ? saved_plan(fixture_warehouse(fixture), seal, "approver", error) : NULL;
}

Plan *file_plan(Fixture *fixture, const char *script)
{
    g_autoptr(GError) error = NULL;
    Plan *plan = file_read(fixture, script, -1, &error);
    ck_assert_msg(plan != NULL, "%.900s", error->message);
    return plan;
}
