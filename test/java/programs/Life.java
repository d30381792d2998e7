import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CyclicBarrier;

/** Conway's Game of Life on a torus. Each rank has a band of rows, which two threads share. */
public class Life {
    static final int SIDE = 32;
    static final int GENERATIONS = 12;

    final int rank = Mpi.rank();
    final int size = Mpi.size();
    final int rows = SIDE / size;
    final CyclicBarrier barrier = new CyclicBarrier(2);
    /** Two generations, each with a neighbour's row at either end. */
    final byte[][][] cells = new byte[2][rows + 2][SIDE];

    Life() {
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < SIDE; column++) {
                int cell = (rank * rows + row) * SIDE + column;
                cells[0][row + 1][column] = (byte) (cell * cell % 11 < 4 ? 1 : 0);
            }
        }
    }

    /** One thread passes rows up, and the other down. */
    void exchangeHalo(byte[][] grid, int half) {
        int above = (rank + size - 1) % size;
        int below = (rank + 1) % size;
        if (half == 0) {
            Mpi.exchange(grid[1], above, grid[rows + 1], below, half);
        } else {
            Mpi.exchange(grid[rows], below, grid[0], above, half);
        }
    }

    static void evolveRow(byte[][] from, byte[] to, int row) {
        for (int column = 0; column < SIDE; column++) {
            int living = 0;
            for (int near = 0; near < 9; near++) {
                living += from[row - 1 + near / 3][(column + SIDE - 1 + near % 3) % SIDE];
            }
            to[column] = (byte) (living == 3 || living == 4 && from[row][column] == 1 ? 1 : 0);
        }
    }

    void evolve(int half) {
        try {
            for (int generation = 0; generation < GENERATIONS; generation++) {
                byte[][] grid = cells[generation % 2];
                exchangeHalo(grid, half);
                barrier.await();
                for (int row = 1 + half * rows / 2; row <= (half + 1) * rows / 2; row++) {
                    evolveRow(grid, cells[1 - generation % 2][row], row);
                }
                barrier.await();
            }
        } catch (InterruptedException | BrokenBarrierException problem) {
            throw new IllegalStateException(problem);
        }
    }

    long population() {
        long living = 0;
        for (int row = 1; row <= rows; row++) {
            for (byte cell : cells[GENERATIONS % 2][row]) {
                living += cell;
            }
        }
        return Mpi.sum(living);
    }

    public static void main(String[] arguments) throws InterruptedException {
        if (!Mpi.init()) {
            throw new IllegalStateException("this MPI is not thread-safe");
        }
        Life life = new Life();
        Thread[] workers = {new Thread(() -> life.evolve(0), "life-worker-upper-half"),
                            new Thread(() -> life.evolve(1), "life-worker-lower-half")};
        for (Thread worker : workers) {
            worker.start();
        }
        for (Thread worker : workers) {
            worker.join();
        }
        long population = life.population();
        if (life.rank == 0) {
            System.out.println(population);
        }
        Mpi.finish();
    }
}
