// Functions that are called a known number of times, in the ways that C++ adds.
#include <stdio.h>

#include "counts.h"

static volatile long sink;

struct Shape {
    virtual double area() const = 0;
};

struct Grid : Shape {
    KEPT double area() const override
    {
        return (double)sink;
    }
    KEPT void step(int count)
    {
        sink = sink + count;
    }
    KEPT void step(double size)
    {
        sink = sink + (long)size;
    }
};

struct Guard {
    KEPT ~Guard()
    {
        sink = sink + 3;
    }
};

namespace maths
{
template <typename T> KEPT T twice(T value)
{
    sink = sink + 1;
    return value + value;
}
} // namespace maths

KEPT void fail(int code)
{
    if (code >= 0)
        throw code;
}

KEPT void guarded(int code)
{
    Guard guard;
    fail(code);
}

KEPT void unguarded(int code)
{
    guarded(code);
    sink = sink + 1;
}

KEPT void caught()
{
    sink = sink + 5;
}

int main()
{
    Grid grid;
    Shape *volatile shape = &grid;
    for (int i = 0; i < 20; i++) {
        grid.step(i);
        sink = sink + (long)shape->area();
    }
    grid.step(0.5);
    sink = sink + maths::twice(1) + maths::twice(2) + (long)maths::twice(0.5);
    for (int i = -1; i < 6; i++) {
        try {
            unguarded(i);
        } catch (int) {
            caught();
        }
    }
    puts("done");
}
