// Time for each array statement of an expression-template library. One PROF_FUNCTION in the
// assignment is enough, because each expression instantiates it anew.
//
//     c++ -O2 expressions.cpp -o expressions -lprof
//     ./expressions
//     pprof flat --names short
#include <cstdio>
#include <prof.h>
#include <vector>

template <class Left, class Right> struct Sum {
    const Left &left;
    const Right &right;
    double operator[](std::size_t i) const
    {
        return left[i] + right[i];
    }
};

template <class Left, class Right> struct Product {
    const Left &left;
    const Right &right;
    double operator[](std::size_t i) const
    {
        return left[i] * right[i];
    }
};

class Array
{
  public:
    Array(std::size_t size, double value) : values_(size, value)
    {
    }

    double operator[](std::size_t i) const
    {
        return values_[i];
    }

    template <class Expression> Array &operator=(const Expression &expression)
    {
        PROF_FUNCTION();
        for (std::size_t i = 0; i < values_.size(); i++)
            values_[i] = expression[i];
        return *this;
    }

  private:
    std::vector<double> values_;
};

template <class Left, class Right> Sum<Left, Right> operator+(const Left &left, const Right &right)
{
    return {left, right};
}

template <class Left, class Right>
Product<Left, Right> operator*(const Left &left, const Right &right)
{
    return {left, right};
}

int main()
{
    const std::size_t size = 200000;
    Array a(size, 1), b(size, 0.5), c(size, 0.25);
    for (int step = 0; step < 100; step++) {
        a = b + c;
        if (step % 2 == 0)
            c = a * b + b * c;
    }
    std::printf("%g\n", c[0]);
    return 0;
}
