/* The console in each language, at 80x24. A text that does not fit ends in an ellipsis. */
#include "screen/suites.h"
#include "support/language.h"

typedef struct {
    const char *locale;
    const char *tables, *tables_keys, *loads, *loads_keys;
    const char *tabs, *effect, *plan_keys, *confirmation, *applied, *removed;
    const char *action, *step, *history_keys;
    const char *help_start, *help_end;
} Language;

static const Language languages[] = {
    {
        .locale = "de_DE",
        .tables = "ODS.Product .*GESCHEITERT +vor \\d+ d ",
        .tables_keys = "^ b Rollback  Enter öffnen  / Filter .* \\? Hilfe  q Ende$",
        .loads = "Geladen +Status +Neu +Geschl\\.",
        .loads_keys = "^ b Rollback hierher  B davor  X reset .* \\? Hilfe  q zurück$",
        .tabs = "Plan: \\[Skript\\] Zeilen Checks Folgen\\(2\\) Log ─",
        .effect = "Zeilen: 2 löschen, 1 wieder öffnen\\. Undo möglich\\.",
        .plan_keys = "^ a ausführen  Enter ganzes Skript  w speichern .* \\? Hilfe  q schließen$",
        .confirmation = "Zum Ausführen \"ODS.Customer\" eingeben:",
        .applied = "^ Ausgeführt\\. Mit u machen Sie es rückgängig\\.$",
        .removed = "x2024-03-03 02:00.entfernt",
        .action = "rollback +ODS.Customer +erfolgreich +ada",
        .step = "Versionen wieder öffnen +1 Zeile +ODS.Customer",
        .history_keys = "^ u undo  P purge .* \\? Hilfe  q zurück$",
        .help_start = "b +Rollback auf den gewählten Load; er bleibt erhalten",
        .help_end = "eine Schätzung, bis die Tabelle gezählt ist",
    },
    {
        .locale = "nl_NL",
        .tables = "ODS.Product .*MISLUKT +\\d+ d terug ",
        .tables_keys = "^ b rollback  Enter openen  / filter .* \\? hulp  q stop$",
        .loads = "Geladen +Status +Nieuw +Dicht",
        .loads_keys = "^ b rollback tot hier  B tot ervoor  X reset .* \\? hulp  q terug$",
        .tabs = "Plan: \\[Script\\] Rijen Checks Impact\\(2\\) Log ─",
        .effect = "Rijen: 2 verwijderen, 1 heropenen\\. Undo mogelijk\\.",
        .plan_keys = "^ a uitvoeren  Enter heel script  w opslaan .* \\? hulp  q sluiten$",
        .confirmation = "Typ \"ODS.Customer\" om uit te voeren:",
        .applied = "^ Uitgevoerd\\. Druk op u om het ongedaan te maken\\.$",
        .removed = "x2024-03-03 02:00.verwijderd",
        .action = "rollback +ODS.Customer +geslaagd +ada",
        .step = "Versies heropenen +1 rij +ODS.Customer",
        .history_keys = "^ u undo  P purge .* \\? hulp  q terug$",
        .help_start = "b +rollback naar de gekozen load; die blijft behouden",
        .help_end = "een schatting, tot de tabel is geteld",
    },
};

static void expect_whole(const char *pattern)
{
    tmux_expect(pattern);
    tmux_expect_gone("…");
}

static void start(const Language *language)
{
    g_autofree char *variable = g_strdup_printf("LC_ALL=%s.UTF-8", language->locale);
    language_prepare(language->locale);
    tmux_start((TmuxOptions){.variable = variable});
    expect_whole(language->tables);
    tmux_expect(language->tables_keys);
}

START_TEST(a_rollback_and_its_history_fit)
{
    const Language *language = &languages[_i];
    start(language);
    tmux_keys("/");
    tmux_enter("ODS.Customer");
    tmux_keys_expect("Enter", language->loads_keys);
    expect_whole(language->loads);

    tmux_keys_expect("j b", language->effect);
    expect_whole(language->tabs);
    tmux_expect(language->plan_keys);
    tmux_expect("Remove 1 load\\. Delete 2");
    tmux_keys("a");
    expect_whole(language->confirmation);
    tmux_enter("ODS.Customer");
    tmux_expect(language->applied);
    expect_whole(language->removed);
    fixture_expect_customers(2);

    tmux_keys_expect("H", language->action);
    expect_whole(language->step);
    tmux_expect(language->history_keys);
}
END_TEST

START_TEST(the_help_fits)
{
    const Language *language = &languages[_i];
    start(language);
    tmux_keys("?");
    expect_whole(language->help_start);
    tmux_keys("NPage");
    expect_whole("PgUp PgDn");
    tmux_keys("/");
    tmux_enter("Ctrl-Z");
    expect_whole("│ +Ctrl-Z");
    tmux_keys("G");
    expect_whole(language->help_end);
}
END_TEST

START_TEST(a_spare_column_goes_before_a_heading_is_cut)
{
    const Language *language = &languages[_i];
    fixture_execute("ALTER TABLE \"fact.Sales\" RENAME TO \"fact.SalesReturn\"");
    start(language);
    tmux_keys_expect("j Tab", "│> 3 ");
    expect_whole("Tabel(le)? +(Staat|Zustand)▾ *│");
}
END_TEST

Suite *languages_suite(void)
{
    Suite *suite = suite_create("languages");
    TCase *group = fixture_case(suite, "languages");
    runner_add(group, a_rollback_and_its_history_fit, G_N_ELEMENTS(languages), language_obstacle());
    runner_add(group, the_help_fits, G_N_ELEMENTS(languages), language_obstacle());
    runner_add(group, a_spare_column_goes_before_a_heading_is_cut, G_N_ELEMENTS(languages),
               language_obstacle());
    return suite;
}
