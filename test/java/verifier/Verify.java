import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Loads and links every class of some of the JDK's modules, and counts them. */
public class Verify {
    static boolean links(Path file) {
        String name = file.subpath(2, file.getNameCount()).toString().replace('/', '.');
        try {
            Class.forName(name.substring(0, name.length() - ".class".length()), false,
                          Verify.class.getClassLoader()).getDeclaredConstructors();
            return true;
        } catch (ClassNotFoundException | NoClassDefFoundError notInUse) {
            return false;
        }
    }

    public static void main(String[] modules) throws Exception {
        for (String module : modules) {
            Path top = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules", module);
            try (Stream<Path> files = Files.walk(top)) {
                System.out.println(files.filter(file -> file.toString().endsWith(".class"))
                                       .filter(Verify::links).count());
            }
        }
    }
}
