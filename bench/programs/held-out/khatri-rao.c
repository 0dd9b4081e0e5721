// Matricized tensor times Khatri-Rao product
// sizes: n=180 m=170 p=160 r=60; small: n=13 m=7 p=19 r=41
#include "harness.h"

static void kernel(int n, int m, int p, int r, double X[n][m][p], double B[m][r], double C[p][r],
                   double A[n][r])
{
#pragma scop
    for (int i = 0; i < n; i++)
        for (int f = 0; f < r; f++)
            for (int j = 0; j < m; j++)
                for (int k = 0; k < p; k++)
                    A[i][f] += X[i][j][k] * B[j][f] * C[k][f];
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int m = argument(argc, argv, 2);
    int p = argument(argc, argv, 3);
    int r = argument(argc, argv, 4);
    double (*X)[m][p] = doubles((size_t)n * m * p, -1, 1);
    double (*B)[r] = doubles((size_t)m * r, -1, 1);
    double (*C)[r] = doubles((size_t)p * r, -1, 1);
    double (*A)[r] = doubles((size_t)n * r, -1, 1);

    TIMED(1, kernel, n, m, p, r, X, B, C, A);
    emit(A);
    return 0;
}
