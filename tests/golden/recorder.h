/* A connection that writes down what the server answers, in a form that is the same every time. */
#pragma once

#include "engine/fixture.h"
#include "golden/recording.h"

/* The fixture's warehouse is opened through the recorder from now on. */
void recorder_install(Fixture *fixture, Recording *recording);

/* Answers go under this state, which must last. With NULL they are not written down. */
void recorder_set_state(const char *state);
