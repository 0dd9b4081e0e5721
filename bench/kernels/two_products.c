void two_products(int n, int m, float T[restrict n][m], float D[restrict n][m],
                  const float A[restrict n][m], const float B[restrict m][m],
                  const float C[restrict m][m])
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            T[i][j] = 0;
        for (int k = 0; k < m; k++)
            for (int j = 0; j < m; j++)
                T[i][j] += A[i][k] * B[k][j];
    }
    for (int i = 0; i < n; i++)
        for (int k = 0; k < m; k++)
            for (int j = 0; j < m; j++)
                D[i][j] += T[i][k] * C[k][j];
}
