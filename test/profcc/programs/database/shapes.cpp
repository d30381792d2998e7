#include "shapes.hpp"

static int helper()
{
    return shared(2);
}

int Square::area() const
{
    return helper();
}

int measure(const Shape &shape)
{
    return shape.area();
}

int never_called()
{
    return elsewhere();
}

int elsewhere()
{
    return never_called();
}
