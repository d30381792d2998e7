#include "shapes.hpp"
#include <cstdlib>
#include <unistd.h>

static int helper()
{
    usleep(20000);
    return shared(1);
}

static int compare(const void *, const void *)
{
    return 0;
}

static int count_down(int n)
{
    return n ? count_down(n - 1) : helper();
}

int main()
{
    int sum = count_down(3) + depth<2>(0), pair[2] = {};
    for (int i = 0; i < 5; i++)
        sum += measure(Square());
    std::qsort(pair, 2, sizeof *pair, compare);
    auto twice = [](int n) { return shared(n) * 2; };
    return sum + twice(Box<int>{1}.get()) + Box<char>{1}.get() - 16;
}
