/** As little of MPI as Life needs. binding.c is the other half. */
final class Mpi {
    static {
        System.load(System.getProperty("binding"));
    }

    private Mpi() {}

    /** Whether any thread may call. */
    static native boolean init();

    static native void finish();

    static native int rank();

    static native int size();

    static native void exchange(byte[] sent, int to, byte[] received, int from, int tag);

    static native long sum(long value);
}
