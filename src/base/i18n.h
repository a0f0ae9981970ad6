#pragma once

#include <libintl.h>

#undef _
#undef N_
#define _(text) gettext(text)
#define N_(text) text
