/* The real program, running beside the test on a fixture's database. */
#pragma once

#include "engine/fixture.h"

typedef struct {
    GPid pid;
    char *log; /* the file that takes its stdout and stderr */
} Process;

typedef struct {
    const char *url;  /* NULL for the fixture's */
    int lock_seconds; /* 0 for longer than any test takes */
    off_t file_bytes; /* no file can grow beyond this; 0 for no limit */
} ProcessOptions;

/* `command` is words with blanks between them. It is executed without a question. */
Process process_start(const Fixture *fixture, const char *command, ProcessOptions options);

/* A process that is still running ends with the test. */
void process_clear(Process *process);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Process, process_clear)

bool process_has_said(const Process *process, const char *words);
void process_await_words(const Process *process, const char *words);

/* Waits for its end, and returns its exit code, or minus the signal that killed it. */
int process_wait(const Process *process);
void process_expect_exit(const Process *process, int code, const char *words);

/* For a loop that waits for a condition: pauses, and fails the test if the process has ended. */
void process_pause(const Process *process);
