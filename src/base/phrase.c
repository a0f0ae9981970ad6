#include "base/phrase.h"

#include "base/i18n.h"

Phrase *phrase_vnew(const char *format, va_list arguments)
{
    Phrase *phrase = g_new(Phrase, 1);
    va_list again;
    va_copy(again, arguments);
    phrase->english = g_strdup_vprintf(format, arguments);
    phrase->shown = g_strdup_vprintf(_(format), again);
    va_end(again);
    return phrase;
}

void phrase_set(Phrase **slot, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    phrase_free(*slot);
    *slot = phrase_vnew(format, arguments);
    va_end(arguments);
}

Phrase *phrase_copy(const Phrase *phrase)
{
    const Phrase copy = {g_strdup(phrase->english), g_strdup(phrase->shown)};
    return g_memdup2(&copy, sizeof copy);
}

void phrase_free(Phrase *phrase)
{
    if (phrase == NULL)
        return;
    g_free(phrase->english);
    g_free(phrase->shown);
    g_free(phrase);
}
