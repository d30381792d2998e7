import java.lang.reflect.Field;
import java.util.concurrent.CountDownLatch;
import profmpi.Prof;

/** Makes the JVM use SIGSEGV, and then ends as its argument says. */
public class Endings {
    static int[] nothing;

    static int faults() {
        int caught = 0;
        for (int i = 0; i < 100; i++) {
            try {
                nothing[i] = i;
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        return caught;
    }

    static void waitForEver(CountDownLatch started) {
        Thread.currentThread().setName("renamed while it was being measured");
        started.countDown();
        while (true) {
            java.util.concurrent.locks.LockSupport.park();
        }
    }

    static void end(String how) throws Exception {
        if (how.equals("exit")) {
            System.exit(7);
        } else if (how.equals("halt")) {
            Runtime.getRuntime().halt(8);
        } else if (how.equals("throw")) {
            throw new IllegalStateException();
        } else if (how.equals("crash")) {
            Class<?> unsafe = Class.forName("sun.misc.Unsafe");
            Field only = unsafe.getDeclaredField("theUnsafe");
            only.setAccessible(true);
            unsafe.getMethod("putAddress", long.class, long.class).invoke(only.get(null), 8, 0);
        } else if (!how.equals("return")) {
            new ProcessBuilder("sh", "-c", "kill -" + how + " $PPID").start();
            Thread.sleep(60000);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Prof.start("early");
        Prof.stop("early");
        System.out.println(faults());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        CountDownLatch started = new CountDownLatch(1);
        Thread daemon = new Thread(() -> waitForEver(started));
        daemon.setDaemon(true);
        daemon.start();
        started.await();
        end(arguments[0]);
    }
}
