/* How several panes say the same things. The caller frees what is not const. */
#pragma once

#include "tui/console.h"

const char *words_status(Status status);
Style words_status_style(Status status);

/* A state, or a finding's name. The grave ones are in capitals, which need no colour. */
char *words_finding(FindingKind kind, const char *name);
Style words_finding_style(FindingKind kind);

/* For a status that a log or the journal spells out. */
Style words_outcome_style(const char *status);

void words_write_check(Page *page, const Check *check);
void words_write_evidence(Page *page, const Table *table, const GPtrArray *assumes);

/* An answer that holds Events, or why it does not. */
void words_write_events(Page *page, const Answer *answer, const char *if_none);
