// Edit distances between all prefixes of two strings
// sizes: n=4000 m=4500 calls=8; small: n=67 m=41 calls=2
#include "harness.h"

static void kernel(int n, int m, uint8_t a[n], uint8_t b[m], int D[n + 1][m + 1])
{
#pragma scop
    for (int i = 0; i <= n; i++)
        D[i][0] = i;
    for (int j = 0; j <= m; j++)
        D[0][j] = j;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) {
            int change = D[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            int gap = (D[i - 1][j] < D[i][j - 1] ? D[i - 1][j] : D[i][j - 1]) + 1;
            D[i][j] = change < gap ? change : gap;
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int n = argument(argc, argv, 1);
    int m = argument(argc, argv, 2);
    int calls = argument(argc, argv, 3);
    uint8_t *a = bytes((size_t)n, 0, 4);
    uint8_t *b = bytes((size_t)m, 0, 4);
    int (*D)[m + 1] = ints((size_t)(n + 1) * (m + 1), 0, 9);

    TIMED(calls, kernel, n, m, a, b, D);
    emit(D);
    return 0;
}
