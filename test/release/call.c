/* Calls the function of kernel.yaml, and prints the arrays that it writes. */
#include <stdio.h>

enum { size = 5, width = 6 };

void mix(int n, long steps, float f, double d, double A[][width], const int **R, long L[]);

int main(void)
{
    static double A[4 * size][width];
    static int rows[size][width];
    static long L[size];
    const int *R[size];
    for (int i = 0; i < size; i++) {
        R[i] = rows[size - 1 - i];
        for (int j = 0; j < width; j++)
            rows[i][j] = 7 * i + j;
    }
    mix(size, 3, 0.5F, 2.25, A, R, L);
    for (int i = 0; i < 4 * size; i++)
        for (int j = 0; j < width; j++)
            printf("%g ", A[i][j]);
    for (int i = 0; i < size; i++)
        printf("%ld ", L[i]);
    return 0;
}
