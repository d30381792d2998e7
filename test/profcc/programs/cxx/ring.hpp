#pragma once
#include <vector>

namespace geo
{
struct Shape {
    virtual ~Shape() {}
    virtual int area() const = 0;
};

struct Named {
    int id = 0;
};

template <class T> class Ring : public Shape, protected virtual Named
{
    std::vector<T> items;

  public:
    explicit Ring(int size) : items(size, T(1)) {}
    int area() const override { return static_cast<int>(items.size()); }
    template <class U> U first() const;
    friend bool operator==(const Ring &a, const Ring &b) { return a.items == b.items; }
};

template <class T> template <class U> U Ring<T>::first() const
{
    return static_cast<U>(items[0]);
}
} // namespace geo
