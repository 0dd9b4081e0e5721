// Symmetric rank-2k update of a lower triangle
// sizes: n=900 p=700; small: n=67 p=41
#include "harness.h"

static void kernel(int n, int p, double beta, double A[n][p], double B[n][p], double C[n][n])
{
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
            C[i][j] *= beta;
        for (int k = 0; k < p; k++)
            for (int j = 0; j <= i; j++)
                C[i][j] += A[j][k] * B[i][k] + B[j][k] * A[i][k];
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int p = argument(argc, argv, 2);
    double (*A)[p] = doubles((size_t)n * p, -1, 1);
    double (*B)[p] = doubles((size_t)n * p, -1, 1);
    double (*C)[n] = doubles((size_t)n * n, -1, 1);

    TIMED(1, kernel, n, p, 0.5, A, B, C);
    emit(C);
    return 0;
}
