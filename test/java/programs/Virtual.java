import java.lang.reflect.Method;
import profmpi.Prof;

/** For Java 21 and later. */
public class Virtual {
    static void task() {
        Prof.start("manual");
        for (int i = 0; i < 5; i++) {
            Thread.yield();
        }
        Prof.stop("manual");
    }

    public static void main(String[] arguments) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Thread[] threads = new Thread[20];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = (Thread) start.invoke(null, (Runnable) Virtual::task);
        }
        for (Thread thread : threads) {
            thread.join();
        }
        task();
    }
}
