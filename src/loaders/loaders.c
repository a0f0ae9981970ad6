#include "loaders/loaders.h"

extern const Loader loader_yres, loader_dlt, loader_dbt, loader_kimball;

const Loader *const loaders_all[] = {&loader_yres, &loader_dlt, &loader_dbt, &loader_kimball, NULL};
