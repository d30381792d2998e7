import java.util.Arrays;
import profmpi.Prof;

/** Prints the nanoseconds of one round of a loop, once that is compiled. */
public class Calls {
    static final int ROUNDS = 200000;
    static long state = 1;

    static void chosen() {
        state = state * 31 + 7;
    }

    static void other() {
        state = state * 31 + 7;
    }

    static void loop(int kind) {
        for (int i = 0; i < ROUNDS; i++) {
            if (kind == 0) {
                chosen();
            } else if (kind == 1) {
                other();
            } else {
                Prof.start("manual");
                Prof.stop("manual");
            }
        }
    }

    public static void main(String[] arguments) {
        int kind = Arrays.asList("chosen", "other", "manual").indexOf(arguments[0]);
        double[] nanoseconds = new double[41];
        for (int batch = -20; batch < nanoseconds.length; batch++) {
            long start = System.nanoTime();
            loop(kind);
            nanoseconds[Math.max(batch, 0)] = (double) (System.nanoTime() - start) / ROUNDS;
        }
        Arrays.sort(nanoseconds);
        System.out.println(nanoseconds[nanoseconds.length / 2]);
    }
}
