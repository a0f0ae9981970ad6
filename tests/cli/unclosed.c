/* A config in which a comment or a text is never closed. */
#include "cli/program.h"

#define RULE "tables = ({ match = \"fact.*\"; load = \"job\"; });\n"

static const char *const unclosed[][2] = {
    {"# ours\n/* the facts\n" RULE, "c:2: The comment that starts here has no closing */."},
    {"# ours\r\n\r\n/*/\r\n" RULE, "c:3: The comment"},
    {RULE "/* more to come", "c:2: The comment"},
    {"/* the facts\n" RULE "/* the rest */\n", "c:1: The comment"},
    {"tables = (\n/* none yet\n);\n", "c:2: The comment"},
    {RULE "\n\"profiles = {};\n", "c:3: The text that starts here has no closing \"."},
    {RULE "default = \"a\\\";\n\n", "c:2: The text"},
};

static const char *const closed[] = {
    "# a /* and a \" here\n// and /* here \"\n" RULE,
    "/**/ /* \" # */ /***/ /*/ */\n" RULE,
    "/*\n old = \"/srv/*\";\n*/\n" RULE,
    "/* one /* two */\n" RULE,
    "tables = ({ match = \"fact.*\"; load = \"job\"; reload = [\"ls\", \"\\\"/*\\\\\"]; });",
};

START_TEST(what_is_left_open_is_refused_with_its_line)
{
    program_warehouse();
    g_free(runner_write("c", unclosed[_i][0], -1));
    expect_has(program_run(2, "loadrewind --config c -d w.db tables")->err, unclosed[_i][1]);
}
END_TEST

START_TEST(marks_inside_a_comment_or_a_text_open_nothing)
{
    program_warehouse();
    g_free(runner_write("c", closed[_i], -1));
    expect_has(program_run(0, "loadrewind --config c -d w.db tables")->out, "fact.Orders");
}
END_TEST

Suite *unclosed_suite(void)
{
    Suite *suite = suite_create("unclosed");
    TCase *group = program_case(suite, "unclosed");
    runner_add(group, what_is_left_open_is_refused_with_its_line, G_N_ELEMENTS(unclosed), NULL);
    runner_add(group, marks_inside_a_comment_or_a_text_open_nothing, G_N_ELEMENTS(closed), NULL);
    return suite;
}
