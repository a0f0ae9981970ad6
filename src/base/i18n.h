/* Marks a message for translation: _() translates it now, and N_() leaves that for later. */
#pragma once

#include <libintl.h>

#undef _
#undef N_
#define _(text) gettext(text)
#define N_(text) text
