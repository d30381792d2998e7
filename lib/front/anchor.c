/* -lprofmpi adds this object to the program. Its reference keeps the library under --as-needed,
 * wherever it stands on the line. */
extern const char profmpi_anchor;

__attribute__((used, retain)) static const char *const anchor = &profmpi_anchor;
