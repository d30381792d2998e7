#include <prof.h>
#include <pthread.h>
#include <stdexcept>
#include <string>
#include <thread>

namespace shapes
{
struct Shape {
    virtual ~Shape() = default;
    void area() const
    {
        PROF_METHOD();
    }
};
struct Ring : Shape {
};
template <int Sides> struct Polygon : Shape {
};
} // namespace shapes

template <class Number> Number twice(Number number)
{
    PROF_FUNCTION();
    return number + number;
}

static void overloaded(int /*unused*/)
{
    PROF_FUNCTION();
}

static void overloaded(const char *reason)
{
    PROF_FUNCTION();
    PROF_SCOPE((std::string("temp") + "orary").c_str());
    throw std::runtime_error(reason);
}

int main()
{
    shapes::Ring().area();
    shapes::Polygon<3>().area();
    shapes::Polygon<4>().area();
    twice(twice(1));
    twice(1.0);
    overloaded(1);
    try {
        overloaded("on purpose");
    } catch (const std::runtime_error &) {
        PROF_SCOPE("caught");
    }
    std::thread([] {
        pthread_setname_np(pthread_self(), "helper");
        PROF_SCOPE("on a thread");
    }).join();
    return 0;
}
