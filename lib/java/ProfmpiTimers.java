package java.lang;

/**
 * What rewritten methods call. The agent holds this class and defines it in the JVM. It calls no
 * other bytecode, since that may be rewritten too.
 */
public final class ProfmpiTimers {
    /** As in timers.c. */
    private static final int MOST_METHODS = 1 << 20;
    private static final long SWITCHED_OFF = -1;

    /** A bit for each method. One that a race loses is set again by the next call. */
    private static final long[] OFF = new long[MOST_METHODS / 64];

    /** These move between the system's threads, and each of those has a call tree of its own. */
    private static final Class<?> VIRTUAL_THREAD = virtualThread();

    private static boolean hasMetVirtualThread;

    private ProfmpiTimers() {}

    public static long enter(int method) {
        return (OFF[method >>> 6] & 1L << method) != 0 ? 0 : enterTimed(method);
    }

    public static void leave(long token) {
        if (token != 0) {
            stop(token);
        }
    }

    private static long enterTimed(int method) {
        if (VIRTUAL_THREAD != null && Thread.currentThread().getClass() == VIRTUAL_THREAD) {
            if (!hasMetVirtualThread) {
                hasMetVirtualThread = true;
                noteVirtualThread();
            }
            return 0;
        }
        long token = start(method);
        if (token != SWITCHED_OFF) {
            return token;
        }
        OFF[method >>> 6] |= 1L << method;
        return 0;
    }

    private static native long start(int method);

    private static native void stop(long token);

    private static native Class<?> virtualThread();

    private static native void noteVirtualThread();
}
