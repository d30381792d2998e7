/* Built alone, this is libprofmpi.so.1 as the linker sees it. Without the MPI names in it, the
 * linker still keeps the program's MPI libraries, and still rejects functions that they lack. */
const char profmpi_anchor = 0;
