/* What the program says about its run. */
#ifndef CORE_METADATA_H
#define CORE_METADATA_H

#define MOST_METADATA 1000

/* Replaces an earlier text for the key. */
void metadata_set(const char *key, const char *text);

#endif
