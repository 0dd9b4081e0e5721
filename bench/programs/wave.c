// Sound waves by a fourth-order stencil, in two buffers that alternate
// sizes: steps=100 n=2000 m=2200; small: steps=19 n=67 m=41
#include "harness.h"

static void kernel(int steps, int n, int m, float speed[n][m], float u[2][n][m])
{
#pragma scop
    for (int t = 0; t < steps; t++)
        for (int i = 2; i < n - 2; i++)
            for (int j = 2; j < m - 2; j++)
                u[(t + 1) % 2][i][j] =
                    2.0f * u[t % 2][i][j] - u[(t + 1) % 2][i][j] +
                    speed[i][j] * (1.33f * (u[t % 2][i - 1][j] + u[t % 2][i + 1][j] + u[t % 2][i][j - 1] + u[t % 2][i][j + 1]) -
                                   0.08f * (u[t % 2][i - 2][j] + u[t % 2][i + 2][j] + u[t % 2][i][j - 2] + u[t % 2][i][j + 2]) -
                                   5.0f * u[t % 2][i][j]);
#pragma endscop
}

int main(int argc, char **argv)
{
    int steps = argument(argc, argv, 1);
    int n = argument(argc, argv, 2);
    int m = argument(argc, argv, 3);
    float (*speed)[m] = floats((size_t)n * m, 0, 0.1);
    float (*u)[n][m] = floats((size_t)2 * n * m, -1, 1);

    TIMED(1, kernel, steps, n, m, speed, u);
    emit(u);
    return 0;
}
