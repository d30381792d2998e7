static int NAME(void)
{
    return __LINE__;
}
#undef NAME
