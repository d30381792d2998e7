/* With --gc-sections, this function's debug information stays and claims addresses from 0 on. */
int unused(int value)
{
    __asm__ volatile(".fill 20000, 1, 0x90");
    return value + 1;
}
