// The compiler makes two functions of a virtual destructor, and one calls the other.
#include "counts.h"

static volatile long sink;

struct Shape {
    KEPT virtual ~Shape()
    {
        sink = sink + 1;
    }
    KEPT static void fillD0()
    {
        sink = sink + 2;
    }
};

int main()
{
    Shape on_stack;
    Shape *volatile on_heap = new Shape;
    delete on_heap;
    Shape::fillD0();
}
