// Threads and files through the C++ library.
#include <atomic>
#include <condition_variable>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>

#include <prof.h>

#include "test/interpose/asleep.h"

static std::mutex mutex;
static std::condition_variable condition;

static void threads()
{
    std::atomic<int> stage{0};
    std::atomic<bool> notified{false};
    auto await_stage = [&](int wanted) {
        while (stage < wanted)
            pause_for(0.001);
    };
    std::thread thread([&] {
        await_stage(1);
        keep_main_waiting("pthread_cond_wait");
        notified = true;
        condition.notify_one();
        await_stage(2);
        keep_main_waiting("pthread_join");
    });
    std::unique_lock<std::mutex> lock(mutex);
    stage = 1;
    condition.wait(lock, [&] { return notified.load(); });
    stage = 2;
    thread.join();
}

static void cancelled()
{
    std::thread thread([] {
        PROF_SCOPE("doomed");
        std::unique_lock<std::mutex> lock(mutex);
        pthread_cond_t never = PTHREAD_COND_INITIALIZER;
        for (;;)
            pthread_cond_wait(&never, mutex.native_handle());
    });
    pthread_cancel(thread.native_handle());
    thread.join();
}

static void streams()
{
    std::string text(100000, 'x');
    std::ofstream("stream.txt") << "start " << text;
    std::getline(std::ifstream("stream.txt"), text);
    CHECK(text.size() == 100006);
}

int main(int count, char **words)
{
    static const test_case cases[] = {CASE(threads), CASE(cancelled), CASE(streams)};
    CHECK(count == 2);
    RUN_CASE(cases, words[1]);
}
