// Product with a unit triangular matrix, in place
// sizes: n=850 m=900; small: n=67 m=41
#include "harness.h"

static void kernel(int n, int m, double alpha, double A[n][n], double B[n][m])
{
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            for (int k = i + 1; k < n; k++)
                B[i][j] += A[k][i] * B[k][j];
            B[i][j] *= alpha;
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int m = argument(argc, argv, 2);
    double (*A)[n] = doubles((size_t)n * n, -1, 1);
    double (*B)[m] = doubles((size_t)n * m, -1, 1);

    TIMED(1, kernel, n, m, 1.5, A, B);
    emit(B);
    return 0;
}
