// Cholesky factorization in place, row by row
// sizes: n=1300; small: n=67
#include "harness.h"

static void kernel(int n, double A[n][n])
{
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                A[i][j] -= A[i][k] * A[j][k];
            A[i][j] /= A[j][j];
        }
        for (int k = 0; k < i; k++)
            A[i][i] -= A[i][k] * A[i][k];
        A[i][i] = sqrt(A[i][i]);
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    double (*A)[n] = doubles((size_t)n * n, 0, 1);

    for (int i = 0; i < n; i++)
        A[i][i] = n;
    TIMED(1, kernel, n, A);
    emit(A);
    return 0;
}
