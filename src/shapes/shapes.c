#include "shapes/shapes.h"

extern const Shape shape_versioned, shape_batch, shape_checkpointed;

const Shape *shapes_find(const Layout *layout)
{
    static const Shape none = {.noun = "row"};
    static const Shape *const shapes[] = {
        [SHAPE_NONE] = &none,
        [SHAPE_VERSIONED] = &shape_versioned,
        [SHAPE_BATCH] = &shape_batch,
        [SHAPE_CHECKPOINTED] = &shape_checkpointed,
    };
    return shapes[layout->shape];
}
