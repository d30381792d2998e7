import profmpi.Prof;

public class Manual {
    static void step(int number) {
        try (Prof.Scope scope = Prof.scope("step")) {
            Prof.event("residual", number);
            if (number == 2) {
                throw new IllegalStateException();
            }
        } catch (IllegalStateException expected) {
            Prof.event("failures", 1);
        }
    }

    static void pair(String name) {
        Prof.start(name);
        Prof.stop(name);
    }

    public static void main(String[] arguments) throws Exception {
        Thread worker = new Thread(() -> pair("work"), "a worker with a long name");
        worker.start();
        worker.join();
        Prof.metadata("mesh", "fine \ud83d\ude00");
        for (int number = 1; number <= 3; number++) {
            step(number);
        }
        pair(new String(new char[300]).replace('\0', '\u20ac'));
        pair(null);
        Prof.pause();
        pair("paused");
        Prof.resume();
        Prof.dump();
        System.out.println(Prof.isEnabled());
    }
}
