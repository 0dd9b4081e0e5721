// Explicit heat flow in a cube, two sweeps a step
// sizes: steps=20 n=190; small: steps=11 n=29
#include "harness.h"

static void kernel(int steps, int n, double u[n][n][n], double v[n][n][n])
{
#pragma scop
    for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    v[i][j][k] = 0.4 * u[i][j][k] + 0.1 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                                           u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                for (int k = 1; k < n - 1; k++)
                    u[i][j][k] = 0.4 * v[i][j][k] + 0.1 * (v[i - 1][j][k] + v[i + 1][j][k] + v[i][j - 1][k] +
                                                           v[i][j + 1][k] + v[i][j][k - 1] + v[i][j][k + 1]);
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    int steps = argument(argc, argv, 1);
    int n = argument(argc, argv, 2);
    double (*u)[n][n] = doubles((size_t)n * n * n, 0, 1);
    double (*v)[n][n] = doubles((size_t)n * n * n, 0, 1);

    TIMED(1, kernel, steps, n, u, v);
    emit(u);
    emit(v);
    return 0;
}
