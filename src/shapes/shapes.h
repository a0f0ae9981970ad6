/* The list of shapes. */
#pragma once

#include "shapes/shape.h"

const Shape *shapes_find(const Layout *layout);
