// Normalization of each feature over a batch
// sizes: n=3000 d=1000 calls=12; small: n=67 d=41 calls=2
#include "harness.h"

static void kernel(int n, int d, float x[n][d], float y[n][d])
{
#pragma scop
    for (int j = 0; j < d; j++) {
        float mean = 0.0f, square = 0.0f;
        for (int i = 0; i < n; i++) {
            mean += x[i][j];
            square += x[i][j] * x[i][j];
        }
        mean /= (float)n;
        float scale = 1.0f / sqrtf(square / (float)n - mean * mean + 1e-3f);
        for (int i = 0; i < n; i++)
            y[i][j] = (x[i][j] - mean) * scale;
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int d = argument(argc, argv, 2);
    int calls = argument(argc, argv, 3);
    float (*x)[d] = floats((size_t)n * d, -1, 1);
    float (*y)[d] = floats((size_t)n * d, -1, 1);

    TIMED(calls, kernel, n, d, x, y);
    emit(y);
    return 0;
}
