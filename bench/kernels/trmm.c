void trmm(int n, int m, const double A[restrict n][n], double B[restrict n][m])
{
    for (int i = 0; i < n; i++)
        for (int k = i + 1; k < n; k++)
            for (int j = 0; j < m; j++)
                B[i][j] += A[i][k] * B[k][j];
}
