def seeds():
    file = (b"# rules\ninclude name Grid::*\r\nexclude file 'src/*.h' # why\n"
            b"Include Library: lammps\nexclude name helper [a.c]\nexlude x\n")
    for name in (b"int ns::twice<int>(int) const", b"relax_.part.0", b"/usr/lib/libm.so.6",
                 b"helper [a.c]", b"operator<(A, B)"):
        yield b"\f\f\f\f".join([file, b"f(int, int),-Map<K, V>::*,file:a.c,libx.so*,-", name])
