// C++ that is hard to rewrite. The compiler's hooks say what the calls should be.
#include "ring.hpp"
#include <algorithm>
#include <cassert>
#include <cstdio>
#include <stdexcept>

#define RUN(action) (action)()
#define SHOW(action) std::printf("%s %d\n", #action, (action)())
#define CONSTANT constexpr

template <class T> T twice(T value)
{
    return value + value;
}

template <> char twice<char>(char value)
{
    return value;
}

template <int N> static int power(int base)
{
    return N == 1 ? base : base * base;
}

CONSTANT int cube(int n)
{
    return n * n * n;
}
static_assert(cube(2) == 8, "still a constant");

namespace
{
int fails(int n)
{
    if (n > 1)
        throw std::runtime_error("large");
    return n;
}

struct Square final : geo::Shape {
    int side;
    explicit Square(int n)
    try : side(fails(n)) {
    } catch (const std::exception &) {
        std::puts("no square");
    }
    int area() const override
    {
        return side * side;
    }
    operator int() const
    {
        return area();
    }
    Square &operator+=(int n)
    {
        side += n;
        return *this;
    }
};
} // namespace

int overloaded(int n)
{
    return n;
}
int overloaded(double n)
{
    return static_cast<int>(n);
}

int recovers(int n)
try {
    return fails(n);
} catch (const std::exception &) {
    return overloaded(-1);
}

extern "C" int plain(int n)
{
    struct Local {
        int get(int m)
        {
            return m;
        }
    };
    return Local().get(n);
}

int main(int count, char **) // NOLINT(bugprone-exception-escape)
{
    int sum = twice(count) + twice(count + 1) + static_cast<int>(twice(count * 1.5)) + twice('a');
    sum += power<1>(count) + power<2>(count) + cube(count) + overloaded(1.0) + plain(count);
    geo::Ring<int> whole(2), other(2);
    geo::Ring<double> real(3);
    const geo::Shape &shape = real;
    sum += whole.area() + shape.area() + whole.first<int>() + real.first<int>() + (whole == other);

    Square square(count);
    square += 1;
    sum += square + recovers(0) + recovers(5);
    try {
        Square large(5);
    } catch (const std::exception &) {
        sum++;
    }

    int values[] = {3, 1, 2};
    std::for_each(values, values + 3, [&sum](int value) { sum += value; });
    auto nested = [](int n) { return [n] { return n; }() + 1; };
    sum += nested(1) + nested(2) + RUN([] { return 4; });
    SHOW([] { return 5; });
#if __cplusplus >= 201402L
    auto generic = [](auto value) { return value; };
    sum += generic(1) + static_cast<int>(generic(2.0));
#endif
#if __cplusplus >= 201703L
    auto constant = [](int n) { return n + 1; };
    static_assert(constant(1) == 2, "a lambda is constexpr without saying so");
#endif
    std::printf("%d\n", sum);
}
