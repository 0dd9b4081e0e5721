// Electromagnetic waves on a staggered grid, driven along one edge
// sizes: steps=60 n=1500 m=1700; small: steps=19 n=67 m=41
#include "harness.h"

static void kernel(int steps, int n, int m, double drive[steps], double ex[n][m], double ey[n][m],
                   double hz[n][m])
{
#pragma scop
    for (int t = 0; t < steps; t++) {
        for (int j = 0; j < m; j++)
            ey[0][j] = drive[t];
        for (int i = 1; i < n; i++)
            for (int j = 0; j < m; j++)
                ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
        for (int i = 0; i < n; i++)
            for (int j = 1; j < m; j++)
                ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
        for (int i = 0; i < n - 1; i++)
            for (int j = 0; j < m - 1; j++)
                hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    int steps = argument(argc, argv, 1);
    int n = argument(argc, argv, 2);
    int m = argument(argc, argv, 3);
    double *drive = doubles((size_t)steps, 0, 1);
    double (*ex)[m] = doubles((size_t)n * m, 0, 1);
    double (*ey)[m] = doubles((size_t)n * m, 0, 1);
    double (*hz)[m] = doubles((size_t)n * m, 0, 1);

    TIMED(1, kernel, steps, n, m, drive, ex, ey, hz);
    emit(ex);
    emit(ey);
    emit(hz);
    return 0;
}
