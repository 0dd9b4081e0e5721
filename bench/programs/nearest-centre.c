// The nearest of k centres for each of n points
// sizes: n=40000 k=100 d=90; small: n=67 k=41 d=13
#include "harness.h"

static void kernel(int n, int k, int d, float point[n][d], float centre[k][d], int nearest[n])
{
#pragma scop
    for (int i = 0; i < n; i++) {
        float least = INFINITY;
        for (int c = 0; c < k; c++) {
            float distance = 0.0f;
            for (int j = 0; j < d; j++) {
                float gap = point[i][j] - centre[c][j];
                distance += gap * gap;
            }
            if (distance < least) {
                least = distance;
                nearest[i] = c;
            }
        }
    }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int k = argument(argc, argv, 2);
    int d = argument(argc, argv, 3);
    float (*point)[d] = floats((size_t)n * d, -1, 1);
    float (*centre)[d] = floats((size_t)k * d, -1, 1);
    int *nearest = ints((size_t)n, 0, 9);

    TIMED(1, kernel, n, k, d, point, centre, nearest);
    emit(nearest);
    return 0;
}
