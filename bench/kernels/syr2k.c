void syr2k(int n, int m, double C[restrict n][n], const double A[restrict m][n],
           const double B[restrict m][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < m; k++)
            for (int j = 0; j <= i; j++)
                C[i][j] += A[k][i] * B[k][j] + B[k][i] * A[k][j];
}
