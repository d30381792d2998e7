package profmpi;

import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Timers and events, for a program that is started with profrun. Without profmpi every method does
 * nothing.
 *
 * <pre>{@code
 * try (Prof.Scope step = Prof.scope("step")) {
 *     Prof.event("residual", solve());
 * }
 * }</pre>
 */
public final class Prof {
    private static final String CORE_LIBRARY = "/libprof.so.1";
    private static final boolean ENABLED = connect();
    private static final Class<?> VIRTUAL_THREAD = ENABLED ? virtualThread() : null;
    private static final Scope NO_SCOPE = new Scope(null, false);

    /** Native copies of timers' names, since converting one costs more than the timer. */
    private static final ConcurrentHashMap<String, Long> COPIES = new ConcurrentHashMap<>();
    private static final int MOST_COPIES = 4096;

    private static boolean hasMetVirtualThread;

    private Prof() {}

    /** A running timer, which the thread that started it must close. */
    public static final class Scope implements AutoCloseable {
        private final String name;
        private boolean isOpen;

        private Scope(String name, boolean isOpen) {
            this.name = name;
            this.isOpen = isOpen;
        }

        @Override
        public void close() {
            if (isOpen) {
                isOpen = false;
                stop(name);
            }
        }
    }

    /** Whether the program is being measured. */
    public static boolean isEnabled() {
        return ENABLED;
    }

    public static void start(String name) {
        time(name, true);
    }

    public static void stop(String name) {
        time(name, false);
    }

    /** A timer that ends with its try block, through return and exceptions. */
    public static Scope scope(String name) {
        if (!ENABLED) {
            return NO_SCOPE;
        }
        Scope scope = new Scope(name, true);
        start(name);
        return scope;
    }

    /** Keeps the count, extremes, mean and deviation of a value. */
    public static void event(String name, double value) {
        if (ENABLED) {
            event0(name, value);
        }
    }

    /** Describes the run. */
    public static void metadata(String key, String text) {
        if (ENABLED) {
            metadata0(key, text);
        }
    }

    /** For the whole process. */
    public static void pause() {
        if (ENABLED) {
            pause0(true);
        }
    }

    public static void resume() {
        if (ENABLED) {
            pause0(false);
        }
    }

    /** Writes the profile so far. */
    public static void dump() {
        if (ENABLED) {
            dump0();
        }
    }

    private static void time(String name, boolean starts) {
        if (!ENABLED || !canTime()) {
            return;
        }
        Long copy = name == null ? null : COPIES.get(name);
        if (copy == null && name != null && COPIES.size() < MOST_COPIES) {
            copy = copy0(name);
            COPIES.put(name, copy);
        }
        time0(name, copy == null ? 0 : copy, starts);
    }

    /** A virtual thread may stop a timer on another of the system's threads than it started it. */
    private static boolean canTime() {
        if (Thread.currentThread().getClass() != VIRTUAL_THREAD) {
            return true;
        }
        if (!hasMetVirtualThread) {
            hasMetVirtualThread = true;
            noteVirtualThread0();
        }
        return false;
    }

    private static Class<?> virtualThread() {
        try {
            return Class.forName("java.lang.VirtualThread", false, null);
        } catch (ClassNotFoundException | SecurityException absent) {
            return null;
        }
    }

    private static boolean connect() {
        try {
            return isEnabled0();
        } catch (UnsatisfiedLinkError noAgent) {
            try {
                return loadBesideCore() && isEnabled0();
            } catch (IOException | RuntimeException | UnsatisfiedLinkError absent) {
                return false;
            }
        }
    }

    /** profrun has preloaded the core, but may not have known that the program is a JVM. */
    private static boolean loadBesideCore() throws IOException {
        try (BufferedReader maps = new BufferedReader(new FileReader("/proc/self/maps"))) {
            for (String line; (line = maps.readLine()) != null; ) {
                if (line.endsWith(CORE_LIBRARY)) {
                    String folder = line.substring(line.indexOf('/'), line.lastIndexOf('/'));
                    System.load(folder.concat("/profmpi/libprof-java.so"));
                    return true;
                }
            }
        }
        return false;
    }

    private static native boolean isEnabled0();

    private static native long copy0(String name);

    private static native void time0(String name, long copy, boolean starts);

    private static native void event0(String name, double value);

    private static native void metadata0(String key, String text);

    private static native void pause0(boolean pauses);

    private static native void dump0();

    private static native void noteVirtualThread0();
}
