import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.concurrent.FutureTask;
import java.util.function.IntUnaryOperator;

/** Whatever is awkward to rewrite. What it prints must not depend on being measured. */
public class Features {
    static final int[] TABLE = table();
    static int shared;

    static int[] table() {
        return new int[] {1, 2, 3};
    }

    static void mark() {}

    static int thrower(int depth) {
        if (depth == 0) {
            throw new IllegalStateException("deep");
        }
        return thrower(depth - 1);
    }

    static void exceptions() {
        for (int i = 0; i < 3; i++) {
            try {
                thrower(2);
            } catch (IllegalStateException thrown) {
                System.out.println(java.util.Arrays.asList(thrown.getStackTrace()));
            } finally {
                mark();
            }
        }
        new FutureTask<>(() -> thrower(0)).run();
        mark();
    }

    static class Base implements Serializable {
        final Object part;

        Base(Object part, int number) {
            this.part = part;
            if (number < 0) {
                throw new IllegalArgumentException();
            }
        }
    }

    static class Derived extends Base {
        Derived(int number) {
            this(new StringBuilder(number > 0 ? "many" : "few"), number);
        }

        Derived(Object part, int number) {
            super(new Base(part, 0), number > 9 ? 9 : number);
            while (number-- > 0) {
                mark();
            }
        }
    }

    static class Missing extends FileInputStream {
        Missing() throws IOException {
            super("/no such file");
        }
    }

    static class Broken {
        static int value = thrower(0);
    }

    static void constructors() {
        new Derived(2);
        for (int i = 0; i < 3; i++) {
            try {
                System.out.println(i == 0 ? new Derived(-1) : i == 1 ? new Missing() : Broken.value);
            } catch (IllegalArgumentException | IOException | ExceptionInInitializerError thrown) {
                mark();
            }
        }
    }

    static synchronized void locked(boolean fails) {
        synchronized (TABLE) {
            shared++;
            if (fails) {
                thrower(0);
            }
        }
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static long loopsToItsStart(long left, double unused, String[][] names) {
        while (left > 3) {
            left--;
        }
        return left;
    }

    static double switches(int key, String word) {
        if (key < 0) {
            return -1;
        }
        switch (key) {
            case 0: return 0.5;
            case 1: case 2: break;
            case 3: return 3;
            default: key *= 1000;
        }
        switch (key) {
            case 4000: return 4;
            case 1: return 1;
            default:
        }
        switch (word) {
            case "five": return 5;
            default: return 6;
        }
    }

    interface Shape extends Comparable<Shape> {
        static int corners() {
            return 4;
        }

        @Override
        default int compareTo(Shape other) {
            return corners();
        }
    }

    static class Square implements Shape {}

    static int endless(int depth) {
        return endless(depth + 1) + 1;
    }

    static void overflow() {
        try {
            endless(0);
        } catch (StackOverflowError expected) {
            mark();
        }
    }

    /** Like OSGi's, it leaves only java.* to others. It does not name what it defines. */
    static class Isolated extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("java.")) {
                return Class.forName(name, false, null);
            }
            try (InputStream in = Features.class.getResourceAsStream(name + ".class")) {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                for (int next; (next = in.read()) >= 0; ) {
                    bytes.write(next);
                }
                return defineClass(null, bytes.toByteArray(), 0, bytes.size());
            } catch (IOException | NullPointerException absent) {
                throw new ClassNotFoundException(name);
            }
        }
    }

    static void \ud835\udf0b\u00e9() {}

    public static void main(String[] arguments) throws Exception {
        exceptions();
        constructors();
        locked(false);
        try {
            locked(true);
        } catch (IllegalStateException expected) {
            System.out.println(Thread.holdsLock(TABLE) + " " + Thread.holdsLock(Features.class));
        }
        IntUnaryOperator twice = number -> 2 * fibonacci(number);
        System.out.println(twice.applyAsInt(10) + " " + loopsToItsStart(9, 0, null));
        for (int key = -1; key < 7; key++) {
            System.out.println(switches(key, key == 5 ? "five" : ""));
        }
        Comparable<Shape> shape = new Square();
        System.out.println(shape.compareTo(null));
        for (int i = 0; i < 2; i++) {
            ((Runnable) new Isolated().loadClass("Plugin").getConstructor().newInstance()).run();
        }
        \ud835\udf0b\u00e9();
        System.out.println(ObjectStreamClass.lookup(Derived.class).getSerialVersionUID() + " "
                + Derived.class.getDeclaredMethods().length);

        Thread small = new Thread(null, Features::overflow, "a thread with a small stack", 1 << 18);
        small.start();
        small.join();
    }
}
