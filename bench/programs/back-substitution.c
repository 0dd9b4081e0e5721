// Back substitution U x = b
// sizes: n=4000 calls=30; small: n=67 calls=2
#include "harness.h"

static void kernel(int n, double U[n][n], double b[n], double x[n])
{
#pragma scop
    for (int i = n - 1; i >= 0; i--) {
        x[i] = b[i];
        for (int j = n - 1; j > i; j--)
            x[i] -= U[i][j] * x[j];
        x[i] /= U[i][i];
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int calls = argument(argc, argv, 2);
    double (*U)[n] = doubles((size_t)n * n, -1, 1);
    double *b = doubles((size_t)n, -1, 1);
    double *x = doubles((size_t)n, -1, 1);

    for (int i = 0; i < n; i++)
        U[i][i] = n;
    TIMED(calls, kernel, n, U, b, x);
    emit(x);
    return 0;
}
