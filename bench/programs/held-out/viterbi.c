// Scores of the most likely paths through a hidden Markov model
// sizes: steps=1200 n=500; small: steps=19 n=67
#include "harness.h"

static void kernel(int steps, int n, float move[n][n], float seen[steps][n], float score[steps][n])
{
#pragma scop
    for (int t = 1; t < steps; t++)
        for (int to = 0; to < n; to++) {
            float best = -INFINITY;
            for (int from = 0; from < n; from++)
                if (score[t - 1][from] + move[from][to] > best)
                    best = score[t - 1][from] + move[from][to];
            score[t][to] = best + seen[t][to];
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int steps = argument(argc, argv, 1);
    int n = argument(argc, argv, 2);
    float (*move)[n] = floats((size_t)n * n, -9, 0);
    float (*seen)[n] = floats((size_t)steps * n, -9, 0);
    float (*score)[n] = floats((size_t)steps * n, -9, 0);

    TIMED(1, kernel, steps, n, move, seen, score);
    emit(score);
    return 0;
}
