// Dense layer on 8-bit values, with 32-bit sums and a ReLU
// sizes: n=1200 m=1000 p=1500; small: n=13 m=67 p=41
#include "harness.h"

static void kernel(int n, int m, int p, uint8_t in[n][p], uint8_t weight[m][p], int out[n][m])
{
#pragma scop
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            int sum = 0;
            for (int k = 0; k < p; k++)
                sum += in[i][k] * (weight[j][k] - 128);
            out[i][j] = sum > 0 ? sum >> 8 : 0;
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int m = argument(argc, argv, 2);
    int p = argument(argc, argv, 3);
    uint8_t (*in)[p] = bytes((size_t)n * p, 0, 256);
    uint8_t (*weight)[p] = bytes((size_t)m * p, 0, 256);
    int (*out)[m] = ints((size_t)n * m, 0, 9);

    TIMED(1, kernel, n, m, p, in, weight, out);
    emit(out);
    return 0;
}
