/* The native half of Mpi.java. It knows nothing of profmpi. */
#include <jni.h>
#include <mpi.h>

#define NATIVE(type, name, ...)                                                                    \
    JNIEXPORT type JNICALL Java_Mpi_##name(JNIEnv *jni __attribute__((unused)),                    \
                                           jclass class __attribute__((unused)), ##__VA_ARGS__)

NATIVE(jboolean, init)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    return provided == MPI_THREAD_MULTIPLE;
}

NATIVE(void, finish)
{
    MPI_Finalize();
}

NATIVE(jint, rank)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

NATIVE(jint, size)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

NATIVE(void, exchange, jbyteArray sent, jint to, jbyteArray received, jint from, jint tag)
{
    jsize size = (*jni)->GetArrayLength(jni, sent);
    jbyte *row = (*jni)->GetByteArrayElements(jni, sent, NULL);
    jbyte *halo = (*jni)->GetByteArrayElements(jni, received, NULL);
    MPI_Sendrecv(row, size, MPI_BYTE, to, tag, halo, size, MPI_BYTE, from, tag, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    (*jni)->ReleaseByteArrayElements(jni, sent, row, JNI_ABORT);
    (*jni)->ReleaseByteArrayElements(jni, received, halo, 0);
}

NATIVE(jlong, sum, jlong value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return value;
}
