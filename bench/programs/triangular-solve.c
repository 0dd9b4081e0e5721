// Forward substitution L X = B for many right-hand sides
// sizes: n=900 m=800; small: n=67 m=41
#include "harness.h"

static void kernel(int n, int m, double L[n][n], double X[n][m])
{
#pragma scop
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++) {
            double rest = X[i][j];
            for (int k = 0; k < i; k++)
                rest -= L[i][k] * X[k][j];
            X[i][j] = rest / L[i][i];
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int m = argument(argc, argv, 2);
    double (*L)[n] = doubles((size_t)n * n, -1, 1);
    double (*X)[m] = doubles((size_t)n * m, -1, 1);

    for (int i = 0; i < n; i++)
        L[i][i] = n;
    TIMED(1, kernel, n, m, L, X);
    emit(X);
    return 0;
}
