#include <math.h>

void cholesky(int n, double A[n][n])
{
    for (int k = 0; k < n; k++) {
        A[k][k] = sqrt(A[k][k]);
        for (int j = k + 1; j < n; j++)
            A[k][j] /= A[k][k];
        for (int i = k + 1; i < n; i++)
            for (int j = i; j < n; j++)
                A[i][j] -= A[k][i] * A[k][j];
    }
}
