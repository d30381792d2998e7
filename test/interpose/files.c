/* File operations with stated counts and bytes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/program.h"

static char bytes[1000];
/* Values that the compiler cannot know bring in the checking twins of _FORTIFY_SOURCE. */
static volatile size_t hundred = 100;
static volatile int read_only = O_RDONLY;

static void put(int descriptor, size_t size)
{
    CHECK(write(descriptor, bytes, size) == (ssize_t)size);
}

static void posix(void)
{
    struct iovec parts[] = {{bytes, 10}, {bytes, 20}};
    struct stat status;
    umask(0);
    errno = EDOM;
    int file = open("data", O_CREAT | O_RDWR, 0640);
    CHECK(fstat(file, &status) == 0 && (status.st_mode & 0777) == 0640);
    for (int i = 0; i < 3; i++)
        put(file, 1000);
    CHECK(pwrite(file, bytes, 7, 0) == 7 && writev(file, parts, 2) == 30);
    CHECK(pwritev(file, parts, 1, 0) == 10 && fsync(file) == 0 && fdatasync(file) == 0);
    CHECK(close(file) == 0);

    file = openat(AT_FDCWD, "data", read_only);
    CHECK(read(file, bytes, hundred) == 100 && pread(file, bytes, hundred, 3000) == 30);
    CHECK(readv(file, parts, 2) == 30 && preadv(file, parts, 1, 0) == 10 && errno == EDOM);
    CHECK(write(file, bytes, 1) == -1 && errno == EBADF);
    CHECK(open("missing", read_only) == -1 && errno == ENOENT);
}

static int print(FILE *stream, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vfprintf(stream, format, values);
    va_end(values);
    return length;
}

static void streams(void)
{
    errno = EDOM;
    FILE *stream = fopen("text", "w+");
    CHECK(fprintf(stream, "%d %.1f\n", 12, 0.5) == 7 && print(stream, "%d\n", 345) == 4);
    CHECK(fputs("line\n", stream) >= 0 && fputc('x', stream) == 'x');
    CHECK(fwrite(bytes, 8, 50, stream) == 50 && fflush(stream) == 0 && fflush(NULL) == 0);
    rewind(stream);
    CHECK(fgets(bytes, (int)hundred, stream) && strcmp(bytes, "12 0.5\n") == 0);
    CHECK(fread(bytes, 10, hundred, stream) == 41 && fclose(stream) == 0);

    stream = fmemopen(bytes, sizeof bytes, "w");
    CHECK(fprintf(stream, "%d", 1) == 1 && fclose(stream) == 0 && errno == EDOM);
}

static void use_pipe(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    put(ends[1], 500);
    CHECK(read(ends[0], bytes, 500) == 500 && close(ends[0]) == 0 && close(ends[1]) == 0);
}

static void reused_descriptors(void)
{
    int first = creat("first", 0600), copy = dup(first);
    close(first);
    use_pipe();
    put(copy, 1);
    int second = creat("second", 0600);
    CHECK(second == first && dup2(second, copy) == copy);
    put(copy, 2);

    FILE *stream = fdopen(second, "w");
    CHECK(fwrite(bytes, 1, 3, stream) == 3 && freopen("third", "w", stream));
    CHECK(fwrite(bytes, 1, 4, stream) == 4 && fclose(stream) == 0);
    use_pipe();

    DIR *folder = fdopendir(open(".", O_RDONLY));
    CHECK(folder && closedir(folder) == 0 && fcntl(copy, F_DUPFD, 0) == first);
    put(first, 5);
    put(open("/dev/null", O_WRONLY), 6);
}

static void children(void)
{
    int status, file = creat("parent", 0600), other = creat("other", 0600);
    if (fork() == 0) {
        put(file, 10);
        exit(creat("child", 0600) < 0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    /* NOLINTBEGIN(clang-analyzer-*): programs do this, whatever POSIX says */
    if (vfork() == 0)
        _exit(dup2(other, file) < 0);
    /* NOLINTEND(clang-analyzer-*) */
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(system("cat parent >copy") == 0);
    put(file, 1);
}

static void inherited(void)
{
    put(STDOUT_FILENO, 12);
}

/* Spellings of one path, as making that many files would be slow. */
static void many_names(void)
{
    CHECK(mknod("file", S_IFREG | 0600, 0) == 0);
    for (int number = 0; number < 20005; number++) {
        char path[64] = "", *end = path;
        for (int bit = 0; bit < 15; bit++)
            end = stpcpy(end, number >> bit & 1 ? "./" : ".//");
        stpcpy(end, "file");
        CHECK(close(open(path, O_RDONLY)) == 0);
    }
}

int main(int count, char **words)
{
    static const struct test_case cases[] = {
        CASE(posix),    CASE(streams),   CASE(reused_descriptors),
        CASE(children), CASE(inherited), CASE(many_names),
    };
    CHECK(count == 2);
    RUN_CASE(cases, words[1]);
}
