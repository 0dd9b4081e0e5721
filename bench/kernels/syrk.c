void syrk(int n, int m, double alpha, double C[restrict n][n], const double A[restrict m][n])
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < m; k++)
            for (int j = 0; j <= i; j++)
                C[i][j] += alpha * A[k][i] * A[k][j];
}
