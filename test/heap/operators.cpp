// Every form of new and delete, as a program or as a plugin.
#include <cstdint>
#include <map>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include <cstdlib>
#include <unistd.h>

#ifdef OWN_OPERATORS
__attribute__((noinline)) void *operator new(std::size_t size)
{
    if (size == 2001)
        (void)!write(STDOUT_FILENO, "own new", 7);
    if (void *block = std::malloc(size))
        return block;
    throw std::bad_alloc();
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
    std::free(block);
}
#endif

template <std::size_t size, std::size_t alignment = 1> struct alignas(alignment) Bytes {
    char bytes[size];
};

template <typename Type> static Type *seen(Type *block)
{
    Type *volatile copy = block;
    return copy;
}

__attribute__((noinline)) static void every_form()
{
    delete seen(new Bytes<2001>);                         // plain
    delete[] seen(new char[2002]);                        // array
    delete seen(new (std::nothrow) Bytes<2003>);          // nothrow
    delete seen(new Bytes<2048, 512>);                    // aligned
    delete[] seen(new (std::nothrow) Bytes<256, 256>[9]); // aligned array
    std::vector<double> numbers(1000);                    // vector
    seen(numbers.data());
}

extern "C" void enter()
{
    every_form();
    volatile std::size_t too_much = SIZE_MAX / 4;
    try {
        seen(new char[too_much]);
        std::abort();
    } catch (const std::bad_alloc &) {
    }
    std::map<int, std::string> texts;
    for (int i = 0; i < 100; i++)
        texts[i] = std::string(100, 'x');
}

int main()
{
    enter();
    return 0;
}
