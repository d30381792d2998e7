// A variable in a namespace, and a block that the standard library allocates.
#include <sys/prctl.h>

#include <vector>

namespace mesh
{
alignas(4096) double weights[100 * 512];
}

int main(int count, char **)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    std::vector<double> values(200L * 512, count); // the vector
    for (int i = 0; i < 100 * 512; i++)
        mesh::weights[i] = values[2L * i];
    return mesh::weights[count] != count;
}
