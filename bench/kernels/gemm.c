void gemm(int n, int m, int p, double alpha, double beta, double C[restrict n][m],
          const double A[restrict n][p], const double B[restrict p][m])
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            C[i][j] *= beta;
        for (int k = 0; k < p; k++)
            for (int j = 0; j < m; j++)
                C[i][j] += alpha * A[i][k] * B[k][j];
    }
}
