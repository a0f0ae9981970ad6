#include "shapes/shapes.h"

extern const Shape shape_versioned, shape_batch;

const Shape *shapes_find(const Layout *layout)
{
    static const Shape none = {.noun = "row"};
    static const Shape *const shapes[] = {
        [SHAPE_NONE] = &none,
        [SHAPE_VERSIONED] = &shape_versioned,
        [SHAPE_BATCH] = &shape_batch,
    };
    return shapes[layout->shape];
}
