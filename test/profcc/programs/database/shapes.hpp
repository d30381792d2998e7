#pragma once
#include <stdexcept>

struct Shape {
    virtual int area() const = 0;
};
struct Polygon : Shape {
    int area() const override = 0;
};
struct Square : Polygon {
    int area() const override;
};
struct Flat : std::runtime_error, private virtual Square {
    Flat() : std::runtime_error("</table><script>alert(1)</script> &amp;")
    {
    }
};

template <class T> struct Box {
    T value;
    T get() const
    {
        return value;
    }
};

template <int N> int depth(int start)
{
    return N > 0 ? depth<(N > 0 ? N - 1 : 0)>(start) + 1 : start;
}

inline int shared(int n)
{
    return n;
}

int measure(const Shape &shape);
int elsewhere();
