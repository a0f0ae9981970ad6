#include "base/text.h"

#include "base/i18n.h"

bool text_is_control(gunichar character)
{
    const GUnicodeType type = g_unichar_type(character);
    const bool steers_direction = (character >= 0x202a && character <= 0x202e) ||
                                  (character >= 0x2066 && character <= 0x2069);
    return steers_direction || type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void append_printable(GString *out, gunichar character)
{
    if (character == '\n')
        g_string_append(out, "\\n");
    else if (character == '\r')
        g_string_append(out, "\\r");
    else if (character == '\t')
        g_string_append(out, "\\t");
    else if (text_is_control(character))
        g_string_append_printf(out, character <= 0xff ? "\\x%02x" : "\\u%04x", character);
    else
        g_string_append_unichar(out, character);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at))
        append_printable(out, g_utf8_get_char(at));
    return g_string_free(out, FALSE);
}

int text_cells(gunichar character)
{
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

int text_width(const char *text)
{
    int width = 0;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at))
        width += text_cells(g_utf8_get_char(at));
    return width;
}

const char *text_fitting_end(const char *text, int width)
{
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        width -= text_cells(g_utf8_get_char(text));
        if (width < 0)
            break;
    }
    return text;
}

static const char *line_end(const char *text, int width, Wrap wrap)
{
    /* Any character fits in two cells, so cutting a word always gets on. */
    const char *end = text_fitting_end(text, MAX(width, 2));
    const char *blank = end;
    while (*end != '\0' && blank > text && *blank != ' ')
        blank--;
    if (wrap == WRAP_TO_FIT)
        return blank > text ? blank : end;
    return *blank == ' ' ? blank : end + strcspn(end, " ");
}

static void wrap_paragraph(GPtrArray *lines, const char *text, int first_width, int later_width,
                           Wrap wrap)
{
    const char *end = NULL;
    do {
        end = line_end(text, lines->len == 0 ? first_width : later_width, wrap);
        g_ptr_array_add(lines, g_strndup(text, (gsize)(end - text)));
        if (wrap == WRAP_TO_FIT)
            end += strspn(end, " ");
        text = *end == ' ' ? end + 1 : end;
    } while (*end != '\0');
}

GPtrArray *text_wrap(const char *text, int first_width, int later_width, Wrap wrap)
{
    GPtrArray *lines = text_list_new();
    if (wrap == WRAP_TO_FIT) {
        g_auto(GStrv) paragraphs = g_strsplit(text, "\n", -1);
        for (GStrv paragraph = paragraphs; *paragraph != NULL; paragraph++) {
            g_autofree char *printable = text_printable(*paragraph);
            wrap_paragraph(lines, printable, first_width, later_width, wrap);
        }
    } else if (*text != '\0') {
        wrap_paragraph(lines, text, first_width, later_width, wrap);
    }
    return lines;
}

static char *group_digits(gint64 count, const char *separator)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%" G_GINT64_FORMAT, count);
    const gssize first_digit = count < 0 ? 1 : 0;
    for (gssize at = (gssize)out->len - 3; at > first_digit; at -= 3)
        g_string_insert(out, at, separator);
    return g_string_free(out, FALSE);
}

char *text_count(gint64 count)
{
    return group_digits(count, ",");
}

char *text_count_shown(gint64 count)
{
    /* TRANSLATORS: the thousands separator, as in 1,234,567. */
    return group_digits(count, _(","));
}

char *text_rows(gint64 count)
{
    g_autofree char *number = text_count_shown(count);
    return g_strdup_printf(ngettext("%s row", "%s rows", (gulong)count), number);
}

char *text_duration(gint64 milliseconds)
{
    const int seconds = (int)MIN(milliseconds / 1000, G_MAXINT);
    if (seconds < 1)
        return g_strdup_printf("%d ms", (int)milliseconds);
    if (seconds < 60)
        return g_strdup_printf("%d s", seconds);
    if (seconds < 3600)
        return g_strdup_printf("%d min %d s", seconds / 60, seconds % 60);
    return g_strdup_printf("%d h %d min", seconds / 3600, seconds / 60 % 60);
}

static char *fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_casefold(valid, -1);
}

bool text_same(const char *left, const char *right)
{
    if (left == NULL || right == NULL)
        return left == right;
    if (g_str_is_ascii(left) && g_str_is_ascii(right))
        return g_ascii_strcasecmp(left, right) == 0;
    g_autofree char *folded_left = fold(left);
    g_autofree char *folded_right = fold(right);
    return g_str_equal(folded_left, folded_right);
}

bool text_matches(const char *pattern, const char *text)
{
    g_autofree char *folded_pattern = fold(pattern);
    g_autofree char *folded_text = fold(text);
    return g_pattern_match_simple(folded_pattern, folded_text);
}

static size_t edit_distance(const char *left, const char *right)
{
    const size_t length = strlen(right);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; left[i] != '\0'; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (left[i] != right[j - 1]);
            const size_t shifted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, shifted);
        }
    }
    return row[length];
}

const char *text_nearest(const char *text, const char *const *candidates)
{
    g_autofree char *wanted = fold(text);
    size_t best = 3 + strlen(wanted) / 8;
    const char *nearest = NULL;
    for (; *candidates != NULL; candidates++) {
        if (strlen(*candidates) + best < strlen(wanted))
            continue;
        g_autofree char *candidate = fold(*candidates);
        const size_t distance = edit_distance(wanted, candidate);
        if (distance < best) {
            best = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

char *text_join(const GPtrArray *parts, const char *separator)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++) {
        g_string_append(out, i > 0 ? separator : "");
        g_string_append(out, parts->pdata[i]);
    }
    return g_string_free(out, FALSE);
}

GPtrArray *text_list_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void text_list_add(GPtrArray *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(list, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void text_take(char **slot, char *value)
{
    g_free(*slot);
    *slot = value;
}

bool text_is_named(const char *name, const char *pattern)
{
    static GMutex mutex;
    static GHashTable *compiled;
    g_mutex_lock(&mutex);
    if (compiled == NULL)
        compiled = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, (gpointer)pattern,
                            g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    const GRegex *regex = g_hash_table_lookup(compiled, pattern);
    g_mutex_unlock(&mutex);
    g_autoptr(GString) squeezed = g_string_new(NULL);
    for (; *name != '\0'; name++) {
        if (strchr("_ -'", *name) == NULL)
            g_string_append_c(squeezed, g_ascii_tolower(*name));
    }
    return g_regex_match(regex, squeezed->str, 0, NULL);
}

char *text_shell_word(const char *text)
{
    const char *plain = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._-";
    return text[strspn(text, plain)] == '\0' ? g_strdup(text) : g_shell_quote(text);
}
