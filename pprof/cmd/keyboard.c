#include "pprof/cmd/keyboard.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#define LONGEST_WAIT_MS 1e9

/* Signals are held off meanwhile, so that the terminal is put right before one ends or stops us. */
static bool wait_for_key(int milliseconds, const struct termios *usual)
{
    sigset_t endings, before;
    sigemptyset(&endings);
    for (const int *signal = (const int[]){SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, 0}; *signal;
         signal++)
        sigaddset(&endings, *signal);
    sigprocmask(SIG_BLOCK, &endings, &before);
    struct termios at_once = *usual;
    at_once.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &at_once);

    struct pollfd sources[] = {{STDIN_FILENO, POLLIN, 0},
                               {signalfd(-1, &endings, SFD_CLOEXEC), POLLIN, 0}};
    char key = 0;
    bool quits = poll(sources, 2, milliseconds) > 0 && sources[0].revents &&
                 (read(STDIN_FILENO, &key, 1) != 1 || key == 'q');
    close(sources[1].fd);
    tcsetattr(STDIN_FILENO, TCSANOW, usual);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return !quits;
}

bool keyboard_wait(double seconds, bool listens)
{
    int milliseconds = (int)fmin(1000 * seconds, LONGEST_WAIT_MS);
    struct termios usual;
    if (listens && tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &usual) == 0)
        return wait_for_key(milliseconds, &usual);
    poll(NULL, 0, milliseconds);
    return true;
}
