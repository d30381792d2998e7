/* Reads objdump's instructions, each a line of hexadecimal bytes, and prints those whose length the
 * patcher's decoder gets wrong. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/patch/instruction.h"

int main(void)
{
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        uint8_t code[64] = {0};
        size_t length = 0;
        for (char *at = line, *end; length < 16; at = end) {
            code[length] = (uint8_t)strtoul(at, &end, 16);
            if (end == at)
                break;
            length++;
        }
        struct instruction instruction;
        if (!instruction_decode(&instruction, code, sizeof code) || instruction.length != length)
            fputs(line, stdout);
    }
    return 0;
}
