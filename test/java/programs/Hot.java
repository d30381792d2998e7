import java.util.ArrayDeque;
import java.util.concurrent.ConcurrentSkipListMap;

public class Hot {
    static long tiny(long number) {
        return number + 1;
    }

    static long tree(int depth) {
        return depth == 0 ? 1 : tree(depth - 1) + tree(depth - 1);
    }

    static void after() {
        ArrayDeque<String> early = new ArrayDeque<>();
        ConcurrentSkipListMap<Integer, String> late = new ConcurrentSkipListMap<>();
        for (int i = 0; i < 5; i++) {
            early.offerFirst("");
            late.put(i, "");
        }
    }

    public static void main(String[] arguments) {
        long sum = 0;
        for (int i = 0; i < 400000; i++) {
            sum = tiny(sum);
        }
        System.out.println(sum + tree(18));
        after();
    }
}
