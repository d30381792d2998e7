public class Plugin implements Runnable {
    @Override
    public void run() {
        System.out.println(getClass().getClassLoader().getClass().getName());
    }
}
