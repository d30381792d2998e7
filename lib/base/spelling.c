#include "lib/base/spelling.h"

#include <string.h>

#define LONGEST_WORD 63

static int folded(char letter)
{
    if (letter >= 'A' && letter <= 'Z')
        return letter - 'A' + 'a';
    return letter == '_' ? '-' : letter;
}

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

size_t spelling_distance(const char *first, const char *second)
{
    size_t rows = strnlen(first, LONGEST_WORD);
    size_t columns = strnlen(second, LONGEST_WORD);
    size_t edits[LONGEST_WORD + 1];

    for (size_t column = 0; column <= columns; column++)
        edits[column] = column;
    for (size_t row = 1; row <= rows; row++) {
        size_t diagonal = edits[0];
        edits[0] = row;
        for (size_t column = 1; column <= columns; column++) {
            size_t replace = diagonal + (folded(first[row - 1]) != folded(second[column - 1]));
            diagonal = edits[column];
            edits[column] = smaller(replace, smaller(edits[column], edits[column - 1]) + 1);
        }
    }
    return edits[columns];
}
