#include "monitor/samples.h"

enum { WEEKS_ALIKE = 8, ENOUGH_STEPS = 4 };

void samples_add(Samples *samples, gint64 day, double value)
{
    if (samples->count == SAMPLES_MOST)
        return;
    samples->days[samples->count] = day;
    samples->values[samples->count++] = value;
}

double samples_quantile(const Samples *samples, int most, double share)
{
    const int count = MIN(samples->count, most);
    double sorted[SAMPLES_MOST] = {0};
    for (int i = 0; i < count; i++) {
        int place = i;
        for (; place > 0 && sorted[place - 1] > samples->values[i]; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = samples->values[i];
    }
    return sorted[CLAMP((int)(share * count), 0, MAX(count - 1, 0))];
}

double samples_median(const Samples *samples)
{
    return samples_quantile(samples, SAMPLES_MOST, 0.5);
}

void samples_on_weekday(const Samples *samples, gint64 day, Samples *alike)
{
    alike->count = 0;
    for (int i = 0; i < samples->count; i++) {
        const gint64 before = day - samples->days[i];
        if (before > 0 && before % WEEK_DAYS == 0 && before <= (gint64)WEEKS_ALIKE * WEEK_DAYS)
            samples_add(alike, samples->days[i], samples->values[i]);
    }
}

static void add_step(const Samples *samples, int one, int other, bool as_ratio, Samples *steps)
{
    const double high = MAX(samples->values[one], samples->values[other]);
    const double low = MIN(samples->values[one], samples->values[other]);
    samples_add(steps, samples->days[one], as_ratio ? high / low : high - low);
}

void samples_steps(const Samples *samples, bool as_ratios, Samples *steps)
{
    steps->count = 0;
    for (int i = 0, earlier = 0; i < samples->count; i++) {
        while (earlier < samples->count && samples->days[earlier] > samples->days[i] - WEEK_DAYS)
            earlier++;
        if (earlier < samples->count && samples->days[earlier] == samples->days[i] - WEEK_DAYS)
            add_step(samples, i, earlier, as_ratios, steps);
    }
    if (steps->count >= MAX(ENOUGH_STEPS, samples->count / 3))
        return;
    steps->count = 0;
    for (int i = 1; i < samples->count; i++)
        add_step(samples, i - 1, i, as_ratios, steps);
}
