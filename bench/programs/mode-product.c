// Product of a tensor and a matrix along the last mode, in place with a scratch row
// sizes: r=110 q=120 p=150; small: r=7 q=13 p=41
#include "harness.h"

static void kernel(int r, int q, int p, double A[r][q][p], double C[p][p], double row[p])
{
#pragma scop
    for (int a = 0; a < r; a++)
        for (int b = 0; b < q; b++) {
            for (int c = 0; c < p; c++) {
                row[c] = 0.0;
                for (int s = 0; s < p; s++)
                    row[c] += A[a][b][s] * C[s][c];
            }
            for (int c = 0; c < p; c++)
                A[a][b][c] = row[c];
        }
#pragma endscop
}

int main(int argc, char **argv)
{
    int r = argument(argc, argv, 1);
    int q = argument(argc, argv, 2);
    int p = argument(argc, argv, 3);
    double (*A)[q][p] = doubles((size_t)r * q * p, -1, 1);
    double (*C)[p] = doubles((size_t)p * p, -1, 1);
    double *row = doubles((size_t)p, -1, 1);

    TIMED(1, kernel, r, q, p, A, C, row);
    emit(A);
    emit(row);
    return 0;
}
